// The syntax of options: "key=value,key=value", with quotes around a value that has a comma.
#pragma once

#include <cstdint>
#include <ctime>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include <jfr/result.hpp>

#include "base/internal_api.hpp"
#include "base/text.hpp"

namespace jfr::detail::config {

using base::lower_case;
using base::trimmed;

/// One key and its value. Each conversion of the value fails with a message that names the option.
struct Option {
  std::string key;
  std::string value;

  /// Compares the key with `name`, ignoring letter case.
  JFR_INTERNAL_API bool is(std::string_view name) const;
  JFR_INTERNAL_API Error invalid(std::string_view cause) const;
  Error unknown(std::span<const std::string_view> known) const;

  JFR_INTERNAL_API Result<bool> flag() const;
  Result<std::int64_t> number(std::int64_t least, std::int64_t most) const;
  /// Parses a size such as "512k", "12M" or "1 GiB".
  Result<std::int64_t> bytes(std::int64_t least, std::int64_t most) const;
  /// Parses a duration such as "10ms", "0.5 s" or "1h30m". 0 is allowed even if `least` is larger.
  JFR_INTERNAL_API Result<std::int64_t> nanos(std::int64_t least = 0) const;
  /// Returns the value with the process id for %p, the time for %t, and a % for %%.
  Result<std::string> path() const;
};

JFR_INTERNAL_API Result<std::vector<Option>> split_options(std::string_view text);
/// The reverse of split_options().
std::string join_options(const std::vector<Option>& options);

/// Parses a duration as base::parse_duration() does, but refuses one of more than 73 years.
std::optional<std::int64_t> parse_nanos(std::string_view text);

/// Formats a time as in the JDK's file names: 2026_01_31_23_59_59.
std::string file_name_time(const std::tm& time);

/// Stores a successful result in `target`, or returns its error.
template <class T, class Target>
Status assign(const Result<T>& value, Target& target) {
  if (!value) return value.error();
  target = static_cast<Target>(*value);
  return {};
}

}  // namespace jfr::detail::config

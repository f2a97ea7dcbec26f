// The syntax of options: "key=value,key=value", with quotes around a value that has a comma.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include <jfr/result.hpp>

namespace jfr::detail::config {

/// Each of the conversions gives an error that names the option.
struct Option {
  std::string key;
  std::string value;

  /// Letter case does not matter.
  bool is(std::string_view name) const;
  Error invalid(std::string_view cause) const;
  Error unknown(std::span<const std::string_view> known) const;

  Result<bool> flag() const;
  Result<std::int64_t> number(std::int64_t least, std::int64_t most) const;
  /// From "512k", "12M" or "1 GiB".
  Result<std::int64_t> bytes(std::int64_t least, std::int64_t most) const;
  /// From "10ms", "0.5 s" or "1h". 0 is always allowed.
  Result<std::int64_t> nanos(std::int64_t least = 0) const;
};

Result<std::vector<Option>> split_options(std::string_view text);

std::string_view trimmed(std::string_view text);
std::string lower_case(std::string_view text);
std::optional<std::int64_t> parse_nanos(std::string_view text);

/// Stores a conversion's result.
template <class T, class Target>
Status assign(const Result<T>& value, Target& target) {
  if (!value) return value.error();
  target = static_cast<Target>(*value);
  return {};
}

}  // namespace jfr::detail::config

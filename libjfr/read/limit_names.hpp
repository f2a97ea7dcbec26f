// The names and the values with which users change the limits on input. The C API and the
// command-line programs share them.
#pragma once

#include <algorithm>
#include <array>
#include <charconv>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include <jfr/reader.hpp>

#include "base/quantities.hpp"
#include "base/text.hpp"

namespace jfr::detail::read {

inline constexpr auto kLimitNames =
    std::to_array<std::pair<std::string_view, std::uint64_t Limits::*>>({
        {"chunk-size", &Limits::chunk_size},
        {"expansion", &Limits::expansion},
        {"metadata-size", &Limits::metadata_size},
        {"constants", &Limits::constants},
        {"depth", &Limits::depth},
        {"event-size", &Limits::event_size},
        {"output-ratio", &Limits::output_ratio},
        {"table-size", &Limits::table_size},
    });

/// All the names, with commas between them.
inline std::string limit_names() {
  std::string names;
  for (const auto& limit : kLimitNames) names.append(names.empty() ? "" : ", ").append(limit.first);
  return names;
}

/// The limit of that name, or null. The name may have any letter case, and _ in place of -.
inline std::uint64_t* find_limit(Limits& limits, std::string_view typed) {
  std::string name = base::lower_case(base::trimmed(typed));
  std::ranges::replace(name, '_', '-');
  for (const auto& [known, member] : kLimitNames) {
    if (known == name) return &(limits.*member);
  }
  return nullptr;
}

/// Parses what base::parse_size() does. A limit may also be in terabytes, or be any unsigned 64-bit
/// number, and spaces in it are ignored.
inline std::optional<std::uint64_t> parse_limit(std::string_view typed) {
  std::string text = base::lower_case(typed);
  std::erase(text, ' ');
  std::uint64_t count = 1;
  const auto [unit, error] = std::from_chars(text.data(), text.data() + text.size(), count);
  // A whole number is multiplied here, since the product may not fit a signed number.
  if (error == std::errc() && text.find('.') == std::string::npos)
    text.replace(0, static_cast<std::size_t>(unit - text.data()), "1");
  else
    count = 1;

  const std::uint64_t factor = text.find('t') != std::string::npos ? 1024 : 1;
  std::ranges::replace(text, 't', 'g');
  const std::optional<std::int64_t> size = base::parse_size(text);
  std::uint64_t limit = 0;
  if (!size || __builtin_mul_overflow(*size, factor, &limit) ||
      __builtin_mul_overflow(limit, count, &limit))
    return std::nullopt;
  return limit;
}

}  // namespace jfr::detail::read

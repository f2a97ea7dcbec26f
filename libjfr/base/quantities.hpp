// Parses durations and sizes, as they are written in options, .jfc files and time filters.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "base/internal_api.hpp"

namespace jfr::detail::base {

inline constexpr std::int64_t kNanosPerSecond = 1'000'000'000;

// Both parsers ignore letter case, and white space around numbers and units. A number may have a
// fraction, and the result is rounded down. They return nothing for text that is malformed,
// negative, or too large for the result.

/// Parses "30s", "1.5 h", "1,5 h" or "1h30m" into nanoseconds. The units are ns, us, ms, s, m (or
/// min), h and d. Only zero may lack a unit.
JFR_INTERNAL_API std::optional<std::int64_t> parse_duration(std::string_view text);

/// Parses "1000", "512k", "12MB" or "1.5 GiB" into bytes. Every unit is a power of 1024.
JFR_INTERNAL_API std::optional<std::int64_t> parse_size(std::string_view text);

}  // namespace jfr::detail::base

// Turns numbers, times and a recording's names into the words of a report.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace jfr::detail::report {

/// "2.50 s", or "1 h 2 m".
std::string duration_text(double nanos);
inline std::string duration_text(std::int64_t nanos) {
  return duration_text(static_cast<double>(nanos));
}
/// "1.5 MB".
std::string bytes_text(double bytes);
/// "12,345".
std::string count_text(double count);
/// "1 thread", or "12 threads".
std::string counted(double count, std::string_view noun);
/// "1 CPU", or "0.5 CPUs".
std::string cpus_text(double cpus);
/// "35%" for 0.35, and "0.4%" for 0.004.
std::string percent_text(double share);
/// "a", "a and b", or "a, b and c".
std::string listed(const std::vector<std::string>& items);

/// "10:21:05.123".
std::string clock_text(std::int64_t time, std::int32_t utc_offset_seconds);
/// "2026-01-01".
std::string date_text(std::int64_t time, std::int32_t utc_offset_seconds);
/// "2026-01-01T10:21:05.123000000Z".
std::string instant_text(std::int64_t time);

/// A name from a recording, in one line of limited length.
std::string name_text(std::string_view name);

}  // namespace jfr::detail::report

// Formats instants and durations in the ways that the output formats need.
#pragma once

#include <cstdint>
#include <string>

#include "base/buffer.hpp"
#include "read/node.hpp"
#include "read/time.hpp"

namespace jfr::detail::print {

/// Caches the text of the latest second, since consecutive events are close in time.
class InstantFormatter {
 public:
  /// "2026-01-01T00:00:00.001000000Z".
  void utc(base::Buffer& out, read::Time time);
  /// Like Java's OffsetDateTime, which drops trailing zeros: "2026-01-01T01:00:00.001+01:00".
  void with_offset(base::Buffer& out, read::Time time, std::int32_t offset_seconds);
  /// "00:00:00.001 (2026-01-01)", or with nine decimals.
  void clock_and_date(base::Buffer& out, read::Time time, std::int32_t offset_seconds, bool exact);
  /// "2026-01-01 00:00:00".
  void date_and_clock(base::Buffer& out, read::Time time);

 private:
  void move_to(std::int64_t seconds);

  std::int64_t seconds_ = format::kMinLong;
  std::string date_;
  std::string date_in_era_;  // year 0 is 1 BC
  std::string clock_;
};

/// As Java's Duration: "PT1H2M3.5S".
void append_iso_duration(base::Buffer& out, read::Time time);
/// Rounded to three digits or to two units: "1.23 ms", "1 h 2 m".
void append_rounded_duration(base::Buffer& out, read::Time time);
/// "0.001234567 s".
void append_exact_duration(base::Buffer& out, read::Time time);

/// An integer with a time unit as the JDK's JSON and XML show it, without quotes.
void append_jdk_time(base::Buffer& out, const read::Node& node, InstantFormatter& instants);

}  // namespace jfr::detail::print

// Converts a chunk's ticks to nanoseconds, with the same arithmetic as the JDK.
#pragma once

#include <cstdint>
#include <limits>

#include "base/quantities.hpp"

namespace jfr::detail::format {

inline constexpr std::int64_t kMinLong = std::numeric_limits<std::int64_t>::min();
inline constexpr std::int64_t kMaxLong = std::numeric_limits<std::int64_t>::max();

/// Java's arithmetic: sums wrap, and a cast from double saturates.
constexpr std::int64_t wrapping_add(std::int64_t a, std::int64_t b) {
  return static_cast<std::int64_t>(static_cast<std::uint64_t>(a) + static_cast<std::uint64_t>(b));
}
constexpr std::int64_t wrapping_sub(std::int64_t a, std::int64_t b) {
  return static_cast<std::int64_t>(static_cast<std::uint64_t>(a) - static_cast<std::uint64_t>(b));
}
constexpr std::int64_t saturate(double value) {
  if (value >= 0x1p63) return kMaxLong;
  if (value > -0x1p63) return static_cast<std::int64_t>(value);
  return value < 0 ? kMinLong : 0;  // 0 for NaN
}

/// Turns a chunk's ticks into nanoseconds.
class TickClock {
 public:
  TickClock(std::int64_t start_nanos, std::int64_t start_ticks, std::int64_t ticks_per_second)
      : start_nanos_(start_nanos),
        start_ticks_(start_ticks),
        ticks_per_nano_(static_cast<double>(ticks_per_second) / base::kNanosPerSecond),
        exact_(ticks_per_second == base::kNanosPerSecond) {}

  /// Returns a clock that rounds as the JDK does. The JDK divides in double even when a tick is a
  /// nanosecond, which loses precision past 104 days.
  TickClock as_the_jdk_rounds() const {
    TickClock clock = *this;
    clock.exact_ = false;
    return clock;
  }

  std::int64_t span(std::int64_t ticks) const {
    return exact_ ? ticks : saturate(static_cast<double>(ticks) / ticks_per_nano_);
  }
  /// Nanoseconds since the epoch.
  std::int64_t time(std::int64_t ticks) const {
    return wrapping_add(start_nanos_, span(wrapping_sub(ticks, start_ticks_)));
  }

 private:
  std::int64_t start_nanos_;
  std::int64_t start_ticks_;
  double ticks_per_nano_;
  bool exact_;
};

}  // namespace jfr::detail::format

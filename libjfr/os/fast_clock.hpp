// The clock that stamps events.
#pragma once

#include <cstdint>

#include "base/internal_api.hpp"
#include "os/counter.hpp"

namespace jfr::detail::os {

/// Reads CLOCK_MONOTONIC. Signal-safe.
JFR_INTERNAL_API std::int64_t monotonic_nanos() noexcept;

/// Counts nanoseconds since its start. It reads the processor's counter if the kernel uses that as
/// its own clock source, and otherwise the monotonic clock.
class FastClock {
 public:
  /// The first start in a process takes 5 ms, to measure the counter's rate.
  static FastClock start();

  /// Signal-safe.
  std::int64_t now() const noexcept {
    if (has_counter()) return now_by_counter();
    return monotonic_nanos() - static_cast<std::int64_t>(origin_);
  }
  bool has_counter() const noexcept { return scale_ != 0; }
  std::int64_t now_by_counter() const noexcept {
    __extension__ using Wide = __int128;
    return static_cast<std::int64_t>(
        Wide{static_cast<std::int64_t>(read_counter() - origin_)} * scale_ >> kScaleBits);
  }

  /// The time of its start, since the epoch.
  std::int64_t epoch_nanos() const { return epoch_nanos_; }

 private:
  static constexpr int kScaleBits = 40;

  std::uint64_t origin_ = 0;
  std::int64_t scale_ = 0;  // nanoseconds for each count, as a fixed-point number
  std::int64_t epoch_nanos_ = 0;
};

}  // namespace jfr::detail::os

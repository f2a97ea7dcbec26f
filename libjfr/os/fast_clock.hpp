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
  /// A clock that asks `read` for the nanoseconds since `epoch_nanos`.
  static FastClock given(std::int64_t (*read)(void*), void* context, std::int64_t epoch_nanos) {
    FastClock clock;
    clock.read_ = read;
    clock.context_ = context;
    clock.epoch_nanos_ = epoch_nanos;
    return clock;
  }

  /// Signal-safe.
  std::int64_t now() const noexcept {
    if (has_counter()) return now_by_counter();
    if (read_ != nullptr) return read_(context_);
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
  std::int64_t (*read_)(void*) = nullptr;
  void* context_ = nullptr;
};

}  // namespace jfr::detail::os

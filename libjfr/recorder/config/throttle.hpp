// A rate limiter that signal handlers can use.
#pragma once

#include <algorithm>
#include <atomic>
#include <cstdint>
#include <optional>

namespace jfr::detail::config {

/// A rate of `count` requests in `nanos` nanoseconds.
struct Rate {
  std::int64_t count = 0;
  std::int64_t nanos = 1;
};

/// Admits requests at an even pace. Up to a tenth of the rate's count may come in one burst, so
/// requests that arrive together are not all refused, and no burst uses up the whole window.
class Throttle {
 public:
  /// Without a rate, the throttle is off and admits everything.
  void set(std::optional<Rate> rate) {
    if (!rate) {
      interval_ = kOff;
      return;
    }
    const std::int64_t interval =
        rate->count == 0 ? kNone : std::max<std::int64_t>(1, rate->nanos / rate->count);
    if (interval != interval_) next_ = 0;
    lead_ = std::max<std::int64_t>(0, rate->count / 10 - 1) * interval;
    interval_ = interval;
  }

  /// Both is_off() and admit() are signal-safe.
  bool is_off() const noexcept { return interval_.load(std::memory_order_relaxed) == kOff; }
  bool admit(std::int64_t now) noexcept {
    const std::int64_t interval = interval_.load(std::memory_order_relaxed);
    if (interval <= 0) return interval == kOff;
    const std::int64_t latest = now + lead_.load(std::memory_order_relaxed);
    std::int64_t next = next_.load(std::memory_order_relaxed);
    while (next <= latest) {
      if (next_.compare_exchange_weak(next, std::max(next, now) + interval,
                                      std::memory_order_relaxed)) {
        return true;
      }
    }
    return false;
  }

 private:
  static constexpr std::int64_t kOff = 0;
  static constexpr std::int64_t kNone = -1;

  std::atomic<std::int64_t> interval_ = kOff;
  std::atomic<std::int64_t> lead_ = 0;
  // The time at which the even pace admits the next request.
  std::atomic<std::int64_t> next_ = 0;
};

}  // namespace jfr::detail::config

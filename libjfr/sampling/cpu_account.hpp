// Decides how much of a thread's CPU time each sample stands for.
#pragma once

#include <algorithm>
#include <atomic>
#include <cstdint>

namespace jfr::detail::sampling {

/// Signals merge, arrive late or never come, so they are not counted. The thread's CPU clock is
/// read instead, and the time that no sample or loss has been charged with is its debt. A sample is
/// charged with all the whole periods that are due. All times are readings of that clock.
class CpuAccount {
 public:
  /// The first period falls due `phase` after `now`. A random phase gives a thread that lives for
  /// a tenth of a period one chance in ten. A period may be charged up to `lead` before it is due.
  void open(std::int64_t now, std::int64_t period, std::int64_t phase, std::int64_t lead) noexcept {
    period_ = period;
    offset_ = period - phase + lead;
    charged_until_ = now;
  }

  std::int64_t period() const noexcept { return period_; }
  /// It is negative if the last sample was charged in advance.
  std::int64_t debt(std::int64_t now) const noexcept { return now - charged_until_; }

  /// Charges up to `most` of the periods that are due, and returns how many. Signal-safe, and the
  /// thread's handler may run it while another thread does.
  std::int64_t charge(std::int64_t now, std::int64_t most = INT64_MAX) noexcept {
    std::int64_t until = charged_until_;
    for (;;) {
      const std::int64_t periods = std::min((now - until + offset_) / period_, most);
      if (periods <= 0) return 0;
      if (charged_until_.compare_exchange_weak(until, until + periods * period_)) return periods;
    }
  }

 private:
  std::int64_t period_ = 1;
  std::int64_t offset_ = 0;
  std::atomic<std::int64_t> charged_until_ = 0;
};

}  // namespace jfr::detail::sampling

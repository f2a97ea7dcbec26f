// Measures the rate of the processor's counter against the monotonic clock.
#include "os/fast_clock.hpp"

#include <chrono>
#include <ctime>
#include <thread>

#include "os/system.hpp"
#include "os/timespec.hpp"

namespace jfr::detail::os {
namespace {

std::int64_t nanos_on(clockid_t clock) noexcept {
  timespec time{};
  static_cast<void>(::clock_gettime(clock, &time));
  return nanos_of(time);
}

struct Reading {
  std::uint64_t counter = 0;
  std::int64_t nanos = 0;
};

// Reads the counter and the clock at the same moment. It keeps the quickest of several tries, since
// any one may be interrupted.
Reading read_both() {
  Reading best;
  std::int64_t tightest = INT64_MAX;
  for (int attempt = 0; attempt < 32; ++attempt) {
    const std::int64_t before = monotonic_nanos();
    const std::uint64_t counter = read_counter();
    const std::int64_t spread = monotonic_nanos() - before;
    if (spread >= tightest) continue;
    tightest = spread;
    best = {counter, before + spread / 2};
  }
  return best;
}

double nanos_per_count() {
  if (!kernel_trusts_counter()) return 0;
  const Reading first = read_both();
  std::this_thread::sleep_for(std::chrono::milliseconds(5));
  const Reading last = read_both();
  if (last.counter <= first.counter) return 0;
  return static_cast<double>(last.nanos - first.nanos) /
         static_cast<double>(last.counter - first.counter);
}

}  // namespace

std::int64_t monotonic_nanos() noexcept { return nanos_on(CLOCK_MONOTONIC); }

FastClock FastClock::start() {
  static const double rate = nanos_per_count();
  FastClock clock;
  clock.scale_ = static_cast<std::int64_t>(rate * (std::int64_t{1} << kScaleBits));
  clock.origin_ = rate == 0 ? static_cast<std::uint64_t>(monotonic_nanos()) : read_counter();
  clock.epoch_nanos_ = nanos_on(CLOCK_REALTIME);
  return clock;
}

}  // namespace jfr::detail::os

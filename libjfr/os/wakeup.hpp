// Ways to wait for a signal handler, which cannot use a condition variable.
#pragma once

#include <atomic>
#include <chrono>
#include <cstdint>
#include <thread>

#include "os/system.hpp"

namespace jfr::detail::os {

inline constexpr std::int64_t kForever = -1;

/// Lets one thread sleep until it is posted. A post that comes first makes the next wait return at
/// once.
class Wakeup {
 public:
  /// Signal-safe. It enters the kernel only if the thread is asleep.
  void post() noexcept {
    if (state_.load() != kPosted && state_.exchange(kPosted) == kAsleep) wake_waiter(state_);
  }

  void wait(std::int64_t nanos) noexcept {
    std::uint32_t expected = kAwake;
    if (state_.compare_exchange_strong(expected, kAsleep)) wait_on(state_, kAsleep, nanos);
    state_.exchange(kAwake);
  }

 private:
  static constexpr std::uint32_t kAwake = 0;
  static constexpr std::uint32_t kPosted = 1;
  static constexpr std::uint32_t kAsleep = 2;

  std::atomic<std::uint32_t> state_ = kAwake;
};

/// Polls for something that a signal handler is about to finish, since the handler cannot notify
/// us.
template <class Condition>
void wait_until(Condition done) {
  while (!done()) std::this_thread::sleep_for(std::chrono::microseconds(20));
}

}  // namespace jfr::detail::os

// Keeps the samplers from taking much of a thread's time when its stack is slow to walk.
#pragma once

#include <algorithm>
#include <cstdint>

namespace jfr::detail::sampling {

/// Limits the time that a thread spends in stack walks, as measured on one clock. In the long run,
/// walks get a tenth of the time. Unused time is saved up, so for a while they can get up to a
/// third. Only the thread's own sampling handler uses it. Signal-safe.
class WalkBudget {
 public:
  bool allows(std::int64_t now) const noexcept {
    return now >= std::max(long_run_.spent_until, short_run_.spent_until);
  }

  void spend(std::int64_t now, std::int64_t cost) noexcept {
    long_run_.spend(now, cost);
    short_run_.spend(now, cost);
  }
  /// Cancels the debt, for a walk that another budget pays for.
  void forgive(std::int64_t now) noexcept {
    long_run_.spent_until = std::min(long_run_.spent_until, now);
    short_run_.spent_until = std::min(short_run_.spent_until, now);
  }

 private:
  static constexpr std::int64_t kUnused = INT64_MIN;
  // A thread's first walks are slow, since they find no names in the caches.
  static constexpr std::int64_t kFirstSaving = 20'000'000;

  struct TokenBucket {
    void spend(std::int64_t now, std::int64_t cost) noexcept {
      if (spent_until == kUnused) spent_until = now - kFirstSaving;
      spent_until = std::max(spent_until, now - largest_saving) + time_per_cost * cost;
    }

    std::int64_t time_per_cost;
    std::int64_t largest_saving;
    std::int64_t spent_until = kUnused;
  };

  TokenBucket long_run_{.time_per_cost = 10, .largest_saving = 5'000'000'000};
  TokenBucket short_run_{.time_per_cost = 3, .largest_saving = kFirstSaving};
};

}  // namespace jfr::detail::sampling

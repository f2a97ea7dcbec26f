// Keeps the samplers from taking most of a thread's time when its stack is slow to walk.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>

namespace jfr::detail::threads {

/// Only the thread's own sampling handler uses it, and that never interrupts itself. Signal-safe.
class Backoff {
 public:
  bool allows(std::int64_t now) const noexcept { return now >= next_; }

  /// One sample can seem slow because the thread lost its processor, so the quickest of the last
  /// few counts as the cost.
  void note_sample(std::int64_t start, std::int64_t end) noexcept {
    costs_[samples_++ % costs_.size()] = end - start;
    next_ = end + kPausePerCost * *std::ranges::min_element(costs_);
  }

 private:
  static constexpr std::int64_t kPausePerCost = 3;

  std::array<std::int64_t, 4> costs_ = {};
  std::uint32_t samples_ = 0;
  std::int64_t next_ = 0;
};

}  // namespace jfr::detail::threads

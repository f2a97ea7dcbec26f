// Equal periods of time, by which a profile can keep its samples apart.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>

namespace jfr::detail::profile {

/// A time before the first bucket belongs to the first, and one after the last to the last.
struct TimeBuckets {
  std::int64_t start = 0;  ///< In nanoseconds since the epoch.
  std::int64_t width = 1;
  std::int64_t count = 0;  ///< 0 if samples are not kept apart.

  std::int64_t bucket_of(std::int64_t time) const {
    if (time <= start) return 0;
    const std::uint64_t elapsed =
        static_cast<std::uint64_t>(time) - static_cast<std::uint64_t>(start);
    return static_cast<std::int64_t>(std::min(elapsed / static_cast<std::uint64_t>(width),
                                              static_cast<std::uint64_t>(count - 1)));
  }

  /// Shares `whole` out evenly over the time from `from` up to `to`, and calls `take(bucket, part)`
  /// for each part that is not 0. The parts add up to `whole`.
  void share_out(std::uint64_t whole, std::int64_t from, std::int64_t to, const auto& take) const {
    const auto exact = [](auto number) { return static_cast<long double>(number); };
    const std::int64_t last = bucket_of(to > from ? to - 1 : from);
    std::uint64_t given = 0;
    for (std::int64_t bucket = bucket_of(from); bucket < last; ++bucket) {
      const long double elapsed = exact(start) - exact(from) + exact(bucket + 1) * exact(width);
      const auto due = std::min(whole, static_cast<std::uint64_t>(std::round(
                                           exact(whole) * elapsed / (exact(to) - exact(from)))));
      if (due > given) take(bucket, due - given);
      given = due;
    }
    if (whole > given) take(last, whole - given);
  }
};

}  // namespace jfr::detail::profile

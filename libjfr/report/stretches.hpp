// Amounts that belong to stretches of time, and how they add up to equal buckets and to episodes.
#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <vector>

namespace jfr::detail::report {

inline constexpr std::int64_t kMillisecond = 1'000'000;
inline constexpr std::int64_t kSecond = 1000 * kMillisecond;
/// Times and durations are kept between 0 and this, so that adding two cannot overflow.
inline constexpr std::int64_t kLatestTime = 4'000'000'000 * kSecond;

/// An amount that is spread evenly from `from` to `to`, or that lies at one instant.
struct Stretch {
  std::int64_t from = 0;
  std::int64_t to = 0;
  double amount = 0;
  /// What the amount is made of or compared with: events, or a container's periods.
  double count = 0;

  std::int64_t length() const { return to - from; }
  /// For an amount of time, this is the share of the stretch that it fills.
  double per_nanosecond() const { return to > from ? amount / static_cast<double>(length()) : 0; }
  double per_second() const { return per_nanosecond() * kSecond; }
};

/// The buckets of that width which cover the time from `from` to `to`, each with its part of the
/// stretches. They begin at multiples of the width, but the first and the last are cut to that
/// time.
std::vector<Stretch> in_buckets(std::span<const Stretch> stretches, std::int64_t from,
                                std::int64_t to, std::int64_t width);

/// Joins each series of adjacent stretches for which `holds` is true. A single stretch for which it
/// is false does not end an episode, if `holds` is true for the episode with that stretch in it.
std::vector<Stretch> episodes(std::span<const Stretch> stretches,
                              const std::function<bool(const Stretch&)>& holds);

struct GradedEpisode {
  Stretch episode;
  bool is_high = false;
};

/// The episodes in which `level` is at least `high`, and those in which it is at least `low` and
/// that hold none of the former. Only episodes for which `matters` is true count.
std::vector<GradedEpisode> graded_episodes(std::span<const Stretch> stretches, double high,
                                           double low,
                                           const std::function<double(const Stretch&)>& level,
                                           const std::function<bool(const Stretch&)>& matters);

/// A periodic event's values.
struct Reading {
  std::int64_t time = 0;
  double amount = 0;
  double count = 0;
};

/// How much two counters have grown between each reading and the next, except where one was reset.
/// The readings must be in order of time.
std::vector<Stretch> increases(std::span<const Reading> readings);

}  // namespace jfr::detail::report

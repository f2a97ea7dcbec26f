#include "report/stretches.hpp"

#include <algorithm>

namespace jfr::detail::report {

std::vector<Stretch> in_buckets(std::span<const Stretch> stretches, std::int64_t from,
                                std::int64_t to, std::int64_t width) {
  std::vector<Stretch> buckets;
  const std::int64_t origin = from - from % width;
  for (std::int64_t start = origin; start < to; start += width)
    buckets.push_back({std::max(start, from), std::min(start + width, to)});
  for (const Stretch& stretch : stretches) {
    if (stretch.to < from || stretch.from >= to) continue;
    const auto first = static_cast<std::size_t>((std::max(stretch.from, from) - origin) / width);
    for (std::size_t i = first; i < buckets.size() && buckets[i].from <= stretch.to; ++i) {
      Stretch& bucket = buckets[i];
      const std::int64_t inside =
          std::min(stretch.to, bucket.to) - std::max(stretch.from, bucket.from);
      const double part = stretch.length() == 0
                              ? 1
                              : static_cast<double>(inside) / static_cast<double>(stretch.length());
      bucket.amount += stretch.amount * part;
      bucket.count += stretch.count * part;
    }
  }
  return buckets;
}

std::vector<Stretch> episodes(std::span<const Stretch> stretches,
                              const std::function<bool(const Stretch&)>& holds) {
  const auto joined = [](const Stretch& first, const Stretch& next) {
    return Stretch{first.from, next.to, first.amount + next.amount, first.count + next.count};
  };
  std::vector<Stretch> found;
  for (std::size_t i = 0; i < stretches.size(); ++i) {
    const Stretch& stretch = stretches[i];
    if (!holds(stretch)) continue;
    if (!found.empty() && found.back().to == stretch.from) {
      found.back() = joined(found.back(), stretch);
      continue;
    }
    const bool follows_a_dip = !found.empty() && found.back().to == stretches[i - 1].from &&
                               stretches[i - 1].to == stretch.from;
    if (follows_a_dip) {
      const Stretch whole = joined(joined(found.back(), stretches[i - 1]), stretch);
      if (holds(whole)) {
        found.back() = whole;
        continue;
      }
    }
    found.push_back(stretch);
  }
  return found;
}

std::vector<GradedEpisode> graded_episodes(std::span<const Stretch> stretches, double high,
                                           double low,
                                           const std::function<double(const Stretch&)>& level,
                                           const std::function<bool(const Stretch&)>& matters) {
  const auto reaching = [&](double least) {
    std::vector<Stretch> found =
        episodes(stretches, [&](const Stretch& each) { return level(each) >= least; });
    std::erase_if(found, std::not_fn(matters));
    return found;
  };
  const std::vector<Stretch> highs = reaching(high);
  std::vector<GradedEpisode> graded;
  graded.reserve(highs.size());
  for (const Stretch& episode : highs) graded.push_back({episode, true});
  for (const Stretch& episode : reaching(low)) {
    const auto next = std::ranges::lower_bound(highs, episode.from, {}, &Stretch::from);
    if (next == highs.end() || next->from >= episode.to) graded.push_back({episode, false});
  }
  return graded;
}

std::vector<Stretch> increases(std::span<const Reading> readings) {
  std::vector<Stretch> found;
  for (std::size_t i = 1; i < readings.size(); ++i) {
    const Reading& before = readings[i - 1];
    const Reading& now = readings[i];
    if (now.amount >= before.amount && now.count >= before.count)
      found.push_back(
          {before.time, now.time, now.amount - before.amount, now.count - before.count});
  }
  return found;
}

}  // namespace jfr::detail::report

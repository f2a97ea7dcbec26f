#include "profile/joined_sides.hpp"

#include <algorithm>
#include <array>
#include <utility>
#include <vector>

namespace jfr::detail::profile {
namespace {

using SidePositions = std::array<std::vector<std::uint32_t>, 2>;

// Merges two sorted lists into the first. Returns the new position of each item of each.
template <class T>
SidePositions merge_sorted(std::vector<T>& first, std::vector<T>& second) {
  SidePositions positions;
  std::vector<T> merged;
  for (std::size_t i = 0, j = 0; i < first.size() || j < second.size();) {
    const auto order = i == first.size()    ? std::strong_ordering::greater
                       : j == second.size() ? std::strong_ordering::less
                                            : first[i] <=> second[j];
    const auto position = static_cast<std::uint32_t>(merged.size());
    merged.push_back(std::move(std::is_lteq(order) ? first[i] : second[j]));
    if (std::is_lteq(order)) positions[0].push_back(position);
    if (std::is_gteq(order)) positions[1].push_back(position);
    i = positions[0].size();
    j = positions[1].size();
  }
  first = std::move(merged);
  return positions;
}

}  // namespace

// Every list is sorted, and the new positions keep the order of the old ones.
SummedProfile join_sides(SummedProfile now, SummedProfile base) {
  const std::array sides = {&now, &base};
  const SidePositions frames = merge_sorted(now.frames, base.frames);
  for (std::size_t side = 0; side < sides.size(); ++side) {
    for (ProfileStack& stack : sides.at(side)->stacks) {
      for (std::uint32_t& frame : stack) frame = frames.at(side)[frame];
    }
  }
  const SidePositions stacks = merge_sorted(now.stacks, base.stacks);
  const SidePositions threads = merge_sorted(now.threads, base.threads);
  for (std::size_t side = 0; side < sides.size(); ++side) {
    for (auto& [key, amount] : sides.at(side)->samples) {
      key = {.stack = stacks.at(side)[key.stack],
             .thread = threads.at(side)[key.thread],
             .user_data = static_cast<std::int64_t>(side)};
    }
  }
  std::vector<SummedProfile::Sample> samples(now.samples.size() + base.samples.size());
  constexpr auto kKey = &SummedProfile::Sample::key;
  std::ranges::merge(now.samples, base.samples, samples.begin(), {}, kKey, kKey);
  now.samples = std::move(samples);
  return now;
}

}  // namespace jfr::detail::profile

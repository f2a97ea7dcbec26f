#include "profile/folding.hpp"

#include <algorithm>
#include <numeric>

#include "profile/profile_names.hpp"

namespace jfr::detail::profile {
namespace {

// A box of the flame graph. The stacks are sorted, so those that start with its frames are a range.
struct StackRange {
  std::size_t from;
  std::size_t to;
  std::size_t depth;
};

// The end of the range of those stacks of `box` that have the same next frame as the one at `from`.
std::size_t end_of_callee(const std::vector<ProfileStack>& stacks, const StackRange& box,
                          std::size_t from) {
  const std::uint32_t frame = stacks[from][box.depth];
  const auto same = [&](const ProfileStack& stack) { return stack[box.depth] == frame; };
  const std::span rest = std::span(stacks).subspan(from, box.to - from);
  if (same(rest.back())) return box.to;
  return from + static_cast<std::size_t>(std::ranges::partition_point(rest, same) - rest.begin());
}

}  // namespace

Folder::Folder(const SummedProfile& profile, bool compared)
    : profile_(profile),
      share_before_(profile.stacks.size() + 1),
      self_shares_(profile.frames.size()),
      thread_shares_(profile.threads.size()) {
  const auto side_of = [&](const SampleKey& key) {
    return compared && key.user_data == 1 ? 1U : 0U;
  };
  std::array<double, 2> wholes{};
  for (const auto& [key, amount] : profile.samples)
    wholes.at(side_of(key)) += static_cast<double>(amount.weight);
  for (const auto& [key, amount] : profile.samples) {
    const double share =
        static_cast<double>(amount.weight) / std::max(1.0, wholes.at(side_of(key)));
    share_before_[key.stack + 1] += share;
    self_shares_[profile.stacks[key.stack].back()] += share;
    thread_shares_[key.thread] += share;
  }
  std::partial_sum(share_before_.begin(), share_before_.end(), share_before_.begin());
}

// Returns the position in `folded` of each stack of the whole profile.
std::vector<std::uint32_t> Folder::fold_stacks(double least_share, FoldedProfile& folded) const {
  const std::vector<ProfileStack>& stacks = profile_.stacks;
  const auto mark = static_cast<std::uint32_t>(profile_.frames.size());
  std::vector<std::uint32_t> positions(stacks.size());
  // By innermost frame, one more than the position of the latest folded stack that ends in it.
  std::vector<std::size_t> latest(profile_.frames.size() + 1);
  std::vector<StackRange> pending = {{0, stacks.size(), 0}};
  while (!pending.empty()) {
    const StackRange box = pending.back();
    pending.pop_back();
    std::size_t from = box.from;
    if (from < box.to && stacks[from].size() == box.depth) {
      positions[from] = static_cast<std::uint32_t>(folded.stacks.size());
      folded.stacks.push_back({stacks[from++]});
    }
    const std::size_t box_start = folded.stacks.size();
    const auto add = [&](std::size_t number) {
      const ProfileStack& stack = stacks[number];
      const std::uint32_t innermost =
          self_shares_[stack.back()] >= least_share ? stack.back() : mark;
      if (latest[innermost] <= box_start) {
        folded.stacks.push_back(
            {std::span(stack).first(box.depth), {mark, innermost}, innermost == mark ? 1U : 2U});
        latest[innermost] = folded.stacks.size();
      }
      positions[number] = static_cast<std::uint32_t>(latest[innermost] - 1);
    };
    while (from < box.to) {
      const std::size_t to = end_of_callee(stacks, box, from);
      if (share_before_[to] - share_before_[from] >= least_share)
        pending.push_back({from, to, box.depth + 1});
      else
        for (std::size_t number = from; number < to; ++number) add(number);
      from = to;
    }
  }
  return positions;
}

FoldedProfile Folder::fold(double least_share) const {
  FoldedProfile folded;
  const std::vector<std::uint32_t> positions = fold_stacks(least_share, folded);
  const auto is_light = [&](double share) { return share < kThreadFactor * least_share; };
  folded.merged_threads = static_cast<std::size_t>(std::ranges::count_if(thread_shares_, is_light));
  folded.samples = profile_.samples;
  for (auto& [key, amount] : folded.samples) {
    key.stack = positions[key.stack];
    if (is_light(thread_shares_[key.thread]))
      key.thread = static_cast<std::uint32_t>(profile_.threads.size());
    if (folded.stacks[key.stack].rest_size > 0) Amount::add(folded.folded_samples, amount.samples);
  }
  sort_samples(folded.samples);
  return folded;
}

}  // namespace jfr::detail::profile

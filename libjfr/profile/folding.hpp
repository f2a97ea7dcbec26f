// Makes a profile smaller for a page, by folding what is too light to be seen.
//
// A stack keeps its frames as far as their boxes in the flame graph are heavy enough. The frame
// "[folded]" stands for the rest, except that the innermost frame stays if its self weight in the
// whole profile is heavy enough. So every box that is not under "[folded]" has its exact weight,
// and so do the hottest methods.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "profile/profile.hpp"

namespace jfr::detail::profile {

/// The start of a stack of the whole profile, and at most two more frames.
struct FoldedStack {
  std::span<const std::uint32_t> start;
  std::array<std::uint32_t, 2> rest = {};
  std::uint32_t rest_size = 0;

  std::size_t size() const { return start.size() + rest_size; }
  std::uint32_t operator[](std::size_t depth) const {
    return depth < start.size() ? start[depth] : rest.at(depth - start.size());
  }
};

/// Frames and threads are positions in the whole profile's lists. The position after the last means
/// "[folded]" or "[other threads]".
struct FoldedProfile {
  std::vector<FoldedStack> stacks;
  std::vector<SummedProfile::Sample> samples;  ///< Sorted, and without repeats.
  std::uint64_t folded_samples = 0;            ///< How many have "[folded]" in their stack.
  std::size_t merged_threads = 0;
};

class Folder {
 public:
  /// Each thread multiplies the entries of a page, so a thread must be heavier than a frame.
  static constexpr double kThreadFactor = 10;

  /// If `compared` is true, SampleKey::user_data is 1 for the base and 0 for the other side, and
  /// each sample counts as a share of its own side. The profile must outlive this and its results.
  Folder(const SummedProfile& profile, bool compared);

  /// Folds what has less than that share of the whole.
  FoldedProfile fold(double least_share) const;

 private:
  std::vector<std::uint32_t> fold_stacks(double least_share, FoldedProfile& folded) const;

  const SummedProfile& profile_;
  std::vector<double> share_before_;  // of all stacks before each, and then of all
  std::vector<double> self_shares_;   // by frame
  std::vector<double> thread_shares_;
};

}  // namespace jfr::detail::profile

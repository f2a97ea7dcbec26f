// How a page folds a profile that would make it too large.
#include <fmt/format.h>
#include <gmock/gmock.h>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <map>
#include <random>
#include <set>
#include <string>
#include <vector>

#include "profile/folding.hpp"
#include "profile/joined_sides.hpp"
#include "profile/page_data.hpp"

namespace test {
namespace {

namespace profiles = jfr::detail::profile;
using WeightByPath = std::map<profiles::ProfileStack, std::uint64_t>;

profiles::SummedProfile with_numbered_names(std::size_t frames, std::size_t threads) {
  profiles::SummedProfile profile;
  for (std::size_t i = 0; i < frames; ++i)
    profile.frames.push_back({.name = fmt::format("shop.Class{:05}.method", i)});
  for (std::size_t i = 0; i < threads; ++i) profile.threads.push_back(fmt::format("t{:05}", i));
  return profile;
}

nlohmann::json page_stacks(const profiles::SummedProfile& profile, bool compared,
                           std::size_t room) {
  jfr::detail::base::Buffer out;
  profiles::append_page_stacks(out, profile, compared, room);
  return nlohmann::json::parse(fmt::format(R"({{"size":{}{}}})", out.size(), out.text()));
}

#ifdef JFR_SANITIZED
constexpr std::uint32_t kScaleDown = 10;
#else
constexpr std::uint32_t kScaleDown = 1;
#endif

TEST(PageSize, StaysWithinItsRoomForAMillionStacks) {
  profiles::SummedProfile profile = with_numbered_names(5000, 20);
  // Four levels of ten callees each lead to a hundred different chains of calls.
  for (std::uint32_t i = 0; i < 1'000'000 / kScaleDown; ++i) {
    profile.stacks.push_back({i / 100'000, i / 10'000 % 10, i / 1000 % 10, i / 100 % 10,
                              100 + i % 100, i % 4999, i % 4993, i % 4987, 4990 + i % 10});
    profile.samples.push_back({{.stack = i, .thread = i % 20}, {1, 1}});
  }
  const nlohmann::json data = page_stacks(profile, false, profiles::kPageDataSize / kScaleDown);
  EXPECT_LT(data["size"], 9'100'000 / kScaleDown);
  EXPECT_GT(data["folded"]["samples"], 0);
  EXPECT_LE(data["folded"]["frameShare"], 2.1e-6 * kScaleDown);
  EXPECT_EQ(data["threads"].size(), 20U);
}

profiles::SummedProfile random_profile(std::mt19937& random) {
  profiles::SummedProfile profile = with_numbered_names(40, 30);
  std::geometric_distribution<std::uint32_t> skewed(0.3);
  std::set<profiles::ProfileStack> stacks;
  while (stacks.size() < 500) {
    profiles::ProfileStack stack(1 + random() % 6);
    for (std::uint32_t& frame : stack) frame = skewed(random) % 40;
    stacks.insert(stack);
  }
  profile.stacks = {stacks.begin(), stacks.end()};
  for (std::uint32_t stack = 0; stack < stacks.size(); ++stack)
    profile.samples.push_back(
        {{.stack = stack, .thread = skewed(random) % 30}, {1, 1 + random() % 50}});
  return profile;
}

// The weight of each box above "[folded]", and of each innermost frame, on one side.
struct BoxWeights {
  BoxWeights(const auto& stacks, const std::vector<profiles::SummedProfile::Sample>& samples,
             std::int64_t side) {
    constexpr std::uint32_t kFolded = 40;
    for (const auto& [key, amount] : samples) {
      if (key.user_data != side) continue;
      const auto& stack = stacks[key.stack];
      profiles::ProfileStack path;
      boxes[path] += amount.weight;
      while (path.size() < stack.size() && stack[path.size()] != kFolded) {
        path.push_back(stack[path.size()]);
        boxes[path] += amount.weight;
      }
      if (stack[stack.size() - 1] != kFolded) selves[{stack[stack.size() - 1]}] += amount.weight;
    }
  }
  WeightByPath boxes;
  WeightByPath selves;
};

TEST(PageFolding, KeepsExactlyWhatIsHeavyOnEitherSideWithItsWeights) {
  constexpr double kShare = 0.0123;
  std::mt19937 random(17);
  const std::array sides = {random_profile(random), random_profile(random)};
  const profiles::SummedProfile joined = profiles::join_sides(sides[0], sides[1]);
  const profiles::FoldedProfile folded = profiles::Folder(joined, true).fold(kShare);
  EXPECT_GT(folded.folded_samples, 100U);
  EXPECT_GT(folded.merged_threads, 0U);

  std::array whole = {BoxWeights(sides[0].stacks, sides[0].samples, 0),
                      BoxWeights(sides[1].stacks, sides[1].samples, 0)};
  for (const auto member : {&BoxWeights::boxes, &BoxWeights::selves}) {
    const auto share = [&](BoxWeights& side, const profiles::ProfileStack& path) {
      const auto found = (side.*member).find(path);
      return found == (side.*member).end()
                 ? 0
                 : static_cast<double>(found->second) / static_cast<double>(side.boxes[{}]);
    };
    for (std::size_t side = 0; side < sides.size(); ++side) {
      WeightByPath kept =
          BoxWeights(folded.stacks, folded.samples, static_cast<std::int64_t>(side)).*member;
      for (const auto& [path, weight] : whole.at(side).*member) {
        if (share(whole[0], path) + share(whole[1], path) >= kShare) {
          EXPECT_EQ(kept[path], weight);
        } else if (member == &BoxWeights::boxes) {
          EXPECT_FALSE(kept.contains(path));
        }
      }
    }
  }
}

TEST(PageFolding, FoldsNothingThatFitsAndAllIfNothingDoes) {
  std::mt19937 random(17);
  const profiles::SummedProfile profile = random_profile(random);
  EXPECT_FALSE(page_stacks(profile, false, 100'000).contains("folded"));
  const nlohmann::json least = page_stacks(profile, false, 1);
  EXPECT_EQ(least["frames"].dump(), R"([["","[folded]",3,""]])");
  EXPECT_EQ(least["threads"].dump(), R"(["[other threads]"])");
  EXPECT_EQ(least["folded"]["samples"], 500);
}

}  // namespace
}  // namespace test

// How a profile shares its samples out among time buckets.
#include <map>

#include "profile/profile.hpp"
#include "support/weighed_samples.hpp"

namespace test {
namespace {

using WeightByBucket = std::map<std::int64_t, std::uint64_t>;

// The buckets are the first ten seconds.
WeightByBucket by_second(const std::string& bytes, const jfr::ProfileOptions& options) {
  jfr::Recording recording = open_bytes(bytes);
  const auto profile = must(jfr::detail::profile::sum_samples(
      recording, options, {.buckets = {kNewYear, 1'000'000'000, 10}}));
  const auto plain = must(jfr::detail::profile::sum_samples(recording, options, {}));
  EXPECT_EQ(jfr::describe_profile(profile.totals), jfr::describe_profile(plain.totals));
  EXPECT_EQ(profile.totals.weight, plain.totals.weight);
  WeightByBucket weights;
  for (const auto& [key, amount] : profile.samples) weights[key.user_data] += amount.weight;
  return weights;
}

TEST(TimeBuckets, ShareAWaitOutByTheTimeThatItSpendsInEach) {
  Weighed samples;
  samples.at_milli(1750);
  samples.add("jdk.JavaMonitorEnter", "A.wait", {{"duration", 2250 * kMilli}});
  samples.at_milli(9500);
  samples.add("jdk.JavaMonitorEnter", "A.wait", {{"duration", 2000 * kMilli}});
  const std::string bytes = samples.writer.finish();
  EXPECT_EQ(by_second(bytes, {}),
            (WeightByBucket{
                {1, 250'000'000}, {2, 1'000'000'000}, {3, 1'000'000'000}, {9, 2'000'000'000}}));
  EXPECT_EQ(by_second(bytes, {.filter = {.from = "2026-01-01T00:00:02.5Z",
                                         .to = "2026-01-01T00:00:03.1Z"}}),
            (WeightByBucket{{2, 500'000'000}, {3, 100'000'000}}));
}

TEST(TimeBuckets, ShareTheSamplesOfASleepingThreadOutByTheirPeriod) {
  Weighed samples;
  samples.at_milli(500);
  samples.add("profiler.WallClockSample", "A.sleep", {{"samples", 40}});  // 50 ms apart
  EXPECT_EQ(by_second(samples.writer.finish(), {}), (WeightByBucket{{0, 10}, {1, 20}, {2, 10}}));
}

TEST(TimeBuckets, HoldEachAllocationAtItsTimeAndAThreadsFirstToo) {
  Weighed samples;
  for (const std::int64_t millis : {3999, 4000, 4999}) {
    samples.at_milli(millis);
    samples.add("jdk.ObjectAllocationSample", "A.make", {{"weight", 100}});
  }
  EXPECT_EQ(by_second(samples.writer.finish(), {}), (WeightByBucket{{3, 100}, {4, 200}}));
}

}  // namespace
}  // namespace test

// Adds up a recording's samples by stack. Every output form of a profile is made from the result.
#pragma once

#include <algorithm>
#include <compare>
#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include <jfr/profile.hpp>

#include "profile/time_buckets.hpp"

namespace jfr::detail::profile {

/// What tells samples apart, besides the classes and methods of their frames.
struct ProfileDetail {
  /// What becomes of the time that idle threads are parked, in a lock profile.
  enum class Idle : std::uint8_t { keep, mark, leave_out };

  /// If this is false, stacks are named only where the totals need them.
  bool stacks = true;
  bool parameters = false;
  bool lines = false;
  bool frame_types = false;
  /// Gives a truncated stack the frame "[truncated]" as its root.
  bool mark_truncated = false;
  bool threads = false;
  bool user_data = false;
  /// Without a kind, the profile is of the events that have userData.
  bool needs_user_data = false;
  /// A field whose values tell samples apart. It takes the place of ProfileOptions::leaf.
  std::string field = {};
  /// Whether the default of ProfileOptions::leaf is "auto".
  bool natural_leaf = false;
  Idle idle = Idle::keep;
  /// Whether it will be compared with another run, so that generated names must lose their numbers.
  bool compared = false;
  /// If there are any, SampleKey::user_data is a bucket's number. A wait is shared out among the
  /// buckets that it lasts through, and counts as a sample in the first.
  TimeBuckets buckets = {};
  /// Whether it is normal to find no samples, which then gives an empty profile.
  bool optional = false;
};

struct ProfileFrame {
  enum class Code : std::uint8_t { java, native, kernel, none, leaf };

  std::string name;  ///< "demo.App.run", or "[no stack]".
  /// The length of the part of `name` that is the class or the library.
  std::size_t class_size = 0;
  std::string parameters = {};  ///< "(int, String)"; empty for native code.
  std::int64_t line = 0;        ///< 0 if unknown.
  Code code = Code::java;

  friend auto operator<=>(const ProfileFrame&, const ProfileFrame&) = default;
};

/// Positions in SummedProfile::frames, outermost first. Never empty.
using ProfileStack = std::vector<std::uint32_t>;

/// Sums saturate at the largest signed 64-bit number, which every output format can hold.
struct Amount {
  std::uint64_t samples = 0;
  std::uint64_t weight = 0;

  static void add(std::uint64_t& sum, std::uint64_t more) {
    sum = std::min<std::uint64_t>(sum + more, INT64_MAX);
  }
  static std::uint64_t times(std::uint64_t a, std::uint64_t b) {
    return b != 0 && a > INT64_MAX / b ? INT64_MAX : a * b;
  }
  void add(const Amount& more) {
    add(samples, more.samples);
    add(weight, more.weight);
  }
};

struct SampleKey {
  std::uint32_t stack = 0;
  std::uint32_t thread = 0;
  std::uint32_t value = 0;  ///< The value of ProfileDetail::field.
  std::int64_t user_data = 0;

  friend auto operator<=>(const SampleKey&, const SampleKey&) = default;
};

/// Every list is sorted and has no repeats, so a profile does not depend on the number of threads.
struct SummedProfile {
  struct Sample {
    SampleKey key;
    Amount amount;
  };

  ProfileTotals totals;
  std::vector<ProfileFrame> frames = {};
  std::vector<ProfileStack> stacks = {};
  std::vector<std::string> threads = {};
  std::vector<std::string> values = {};
  std::vector<Sample> samples = {};
  /// The span of the recording's chunks, within the filter's times.
  std::int64_t start_nanos = 0;
  std::int64_t end_nanos = 0;
  /// The sampling period in nanoseconds, or the shortest of several. It is 0 if none is recorded,
  /// and then `usual_period` is the producer's default, if a timer took the samples.
  std::int64_t period = 0;
  std::int64_t usual_period = 0;
  std::uint64_t bytes_read = 0;
  bool unfinished = false;  ///< Whether a producer was still writing one of the chunks.
};

Result<SummedProfile> sum_samples(Recording& recording, const ProfileOptions& options,
                                  const ProfileDetail& detail);
/// Sums up `base` as the same kind of profile as `now`.
Result<SummedProfile> sum_base(Recording& base, const ProfileTotals& now,
                               const ProfileOptions& options, const ProfileDetail& detail);

}  // namespace jfr::detail::profile

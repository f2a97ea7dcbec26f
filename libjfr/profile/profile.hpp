// Adds up a recording's samples by stack. Every output form of a profile is made from the result.
#pragma once

#include <algorithm>
#include <compare>
#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include <jfr/profile.hpp>

namespace jfr::detail::profile {

/// What tells samples apart, besides the classes and methods of their frames.
struct ProfileDetail {
  bool parameters = false;
  bool lines = false;
  /// Marks native frames, and gives a truncated stack the frame "[truncated]" as its root.
  bool marks = false;
  bool threads = false;
  bool user_data = false;
};

struct ProfileFrame {
  enum class Code : std::uint8_t { java, native, kernel, none };

  std::string name;  ///< "demo.App.run", or "[no stack]".
  /// The length of the part of `name` that is the class or the library.
  std::size_t class_size = 0;
  std::string parameters = {};  ///< "(int, String)"; empty for native code.
  std::int64_t line = 0;        ///< 0 if unknown.
  Code code = Code::java;

  friend auto operator<=>(const ProfileFrame&, const ProfileFrame&) = default;
};

/// Positions in Profile::frames, outermost first. Never empty.
using ProfileStack = std::vector<std::uint32_t>;

/// Sums saturate at the largest signed 64-bit number, which every output format can hold.
struct Amount {
  std::uint64_t samples = 0;
  std::uint64_t weight = 0;

  static void add(std::uint64_t& sum, std::uint64_t more) {
    sum = std::min<std::uint64_t>(sum + more, INT64_MAX);
  }
  void add(const Amount& more) {
    add(samples, more.samples);
    add(weight, more.weight);
  }
};

struct SampleKey {
  std::uint32_t stack = 0;
  std::uint32_t thread = 0;
  std::int64_t user_data = 0;

  friend auto operator<=>(const SampleKey&, const SampleKey&) = default;
};

/// Every list is sorted and has no repeats, so a profile does not depend on the number of threads.
struct Profile {
  struct Sample {
    SampleKey key;
    Amount amount;
  };

  ProfileTotals totals;
  std::vector<ProfileFrame> frames = {};
  std::vector<ProfileStack> stacks = {};
  std::vector<std::string> threads = {};
  std::vector<Sample> samples = {};
  /// The span of the recording's chunks.
  std::int64_t start_nanos = 0;
  std::int64_t end_nanos = 0;
  std::uint64_t bytes_read = 0;
};

Result<Profile> read_profile(Recording& recording, const ProfileOptions& options,
                             const ProfileDetail& detail);

}  // namespace jfr::detail::profile

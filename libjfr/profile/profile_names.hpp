// The last step of a profile: turns the contents of the stack table into the profile's frames,
// stacks, threads and values, and puts them in order.
#pragma once

#include <cstdint>
#include <vector>

#include "profile/sample_sums.hpp"
#include "scan/stack_table.hpp"

namespace jfr::detail::profile {

struct RawSample {
  RawKey key;
  Amount amount;
};

struct Naming {
  const ProfileDetail& detail;
  /// Whether generated classes lose the numbers that differ from run to run.
  bool plain_names = false;
  /// The most bytes that the names and the stacks may take.
  std::uint64_t size_limit = 0;
};

/// Fills in the profile's lists, and notes how much of a lock profile is idle threads. Returns
/// false if the size limit is reached.
bool name_profile(SummedProfile& profile, std::vector<RawSample> samples, scan::NamedStacks names,
                  const Naming& naming);

/// Sorts the samples, and adds up those that have the same key.
void sort_samples(std::vector<SummedProfile::Sample>& samples);

}  // namespace jfr::detail::profile

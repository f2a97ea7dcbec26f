// Keeps track of what a recording holds, in order to explain a profile that has no samples.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "profile/run_settings.hpp"
#include "scan/projection.hpp"

namespace jfr::detail::profile {

/// Says how to get such samples, as in "cpu samples are recorded with ...".
std::string ways_to_record(ProfileKind kind);

class Contents {
 public:
  /// Takes a slice's events and settings. `run` must have been given those settings.
  void add(std::span<const scan::TypeTally> tallies, const TypePlans& plans,
           std::span<const Setting> settings, const RunSettings& run);

  /// The number of events of a type, by its name in any format.
  std::uint64_t count_of(std::string_view type) const;
  /// Lists the types that have samples, or else the most frequent ones: "5 jdk.ThreadPark (lock)".
  std::string describe() const;
  /// Says why the recording has no events for a profile of that kind, and how to get them.
  std::string how_to_record(ProfileKind kind) const;
  /// The selected types that have events and no stack.
  std::vector<std::string> without_stacks(const scan::TypeSelection& selection) const;

 private:
  struct OfType {
    std::uint64_t events = 0;
    std::set<std::string> profiles = {};
    /// Only for a type without a stack.
    std::optional<Type> declared = std::nullopt;
  };

  std::map<std::string, OfType> types_;
  // By type, the last value of "enabled" and that of "threshold".
  std::map<std::string, bool, std::less<>> enabled_;
  std::map<std::string, std::string, std::less<>> thresholds_;
  bool has_period_ = false;
};

}  // namespace jfr::detail::profile

// Decides from a profile's options which of a chunk's types take part, and with which fields.
#pragma once

#include <cstdint>
#include <map>
#include <set>
#include <string>

#include "profile/profile.hpp"
#include "profile/sample_types.hpp"
#include "scan/event_field.hpp"
#include "scan/selection.hpp"

namespace jfr::detail::profile {

/// How a profile reads the events of one type.
struct TypePlan {
  const model::Layout* layout = nullptr;
  const SampleType* type = nullptr;
  Sampler sampler = Sampler::none;
  /// True for async-profiler's jdk.ExecutionSample, whose sampler depends on the thread's state and
  /// on the settings.
  bool by_state = false;
  /// Whether the filter and the fields that were asked for let its samples in.
  bool selected = false;
  scan::EventField weight = {};  ///< If it does not exist, the weight is the number of samples.
  ProfileUnit unit = ProfileUnit::samples;
  scan::EventField value = {};  ///< The leaf, or the field that tells samples apart.
};

/// The plans of a chunk's types, by Layout::index. A type that no profile uses has none.
using TypePlans = std::map<std::size_t, TypePlan>;

/// Profiles prefer the families with the lowest rank, and add up those whose rank is equal.
using Rank = std::uint8_t;
inline constexpr Rank kNoRank = UINT8_MAX;

/// Its functions are thread-safe. The arguments must outlive it.
class SamplePlan {
 public:
  SamplePlan(const ProfileOptions& options, const ProfileDetail& detail,
             const scan::Selection& selection);

  const ProfileOptions& options() const { return options_; }
  /// Whether the filter names both jdk.ExecutionSample and jdk.NativeMethodSample, to add them up.
  bool adds_native_samples() const { return adds_native_samples_; }
  const ProfileDetail& detail() const { return detail_; }
  const scan::Selection& selection() const { return selection_; }
  /// The field that was asked for as the leaf or to tell samples apart. It is empty if there is
  /// none.
  const std::string& named_field() const { return field_; }

  /// kNoRank if the profile cannot be of that sampler.
  Rank rank_of(Sampler sampler) const;
  /// The best rank that samples of the type may have.
  Rank best_rank_of(const TypePlan& type) const;
  TypePlans plan(const read::Plans& plans) const;

 private:
  TypePlan plan_samples(const model::Layout& layout, const SampleType& type,
                        bool async_profiler) const;

  const ProfileOptions& options_;
  const ProfileDetail& detail_;
  const scan::Selection& selection_;
  std::string field_;
  bool natural_leaf_ = false;
  bool adds_native_samples_ = false;
};

/// Finds a misspelt or unsuitable name among the fields that a profile was asked for.
class FieldCheck {
 public:
  explicit FieldCheck(const SamplePlan& plan);

  void see(const TypePlans& types);
  /// Fails if no type that the profile could have used has such a field.
  Status verdict() const;

 private:
  struct Wanted {
    std::string name;
    bool is_weight = false;
    bool suits = false;
    bool exists = false;
    std::set<std::string> others = {};
  };

  const SamplePlan& plan_;
  std::vector<Wanted> wanted_;
  bool any_type_ = false;
};

}  // namespace jfr::detail::profile

// The first step of a profile: adds up the samples of a slice by the keys of their stacks and
// threads, without naming anything.
#pragma once

#include <tsl/robin_map.h>

#include <array>
#include <bitset>
#include <cstddef>
#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <vector>

#include "profile/profile.hpp"
#include "profile/sample_types.hpp"
#include "scan/projection.hpp"

namespace jfr::detail::profile {

using SamplerSet = std::bitset<kSamplers>;

/// The samples of one type that have the same stack, thread, thread state and userData.
struct SampleGroup {
  /// async-profiler's name for the state of the thread, where that decides the sampler.
  enum class State : std::uint8_t { other, sleeping, cpu_sample };

  std::uint64_t stack = 0;   ///< A key of TypeScan::stacks.
  std::uint64_t thread = 0;  ///< A key of TypeScan::threads.
  State state = State::other;
  std::int64_t user_data = 0;
  Amount amount = {};
  std::uint64_t failed = 0;
  std::uint64_t biased = 0;
};

/// Each thread has a scan of its own.
class SampleScan {
 public:
  /// What the slice holds of one event type that profiles use.
  struct TypeScan {
    const model::Layout* layout = nullptr;
    const SampleType* type = nullptr;
    /// True for async-profiler's jdk.ExecutionSample, whose thread state tells CPU samples from
    /// wall-clock samples.
    bool by_state = false;
    /// Whether the filter accepts the type.
    bool selected = false;
    std::uint64_t lost_samples = 0;
    std::vector<SampleGroup> groups = {};
    /// These look the groups' keys up. `threads` exists only if the profile tells threads apart.
    scan::Column stacks = {};
    scan::Column threads = {};
  };

  SampleScan(const scan::Selection& selection, const ProfileDetail& detail)
      : selection_(selection), detail_(detail) {}

  /// These three do the work of a scan::BatchConsumer. It asks only for the events of the samplers
  /// that are `wanted`.
  void start(const read::Chunk& chunk, SamplerSet wanted);
  std::optional<scan::FieldPaths> paths_of(const model::Layout& layout);
  void consume(const scan::Batch& batch);

  /// The types that had events, by Layout::index.
  const std::map<std::size_t, TypeScan>& types() const { return types_; }
  /// Whether async-profiler samples by the wall clock, if the slice had a setting that tells.
  std::optional<bool> wall_clock_setting() const { return wall_clock_; }
  static Sampler sampler_of(const TypeScan& type, const SampleGroup& group, bool wall_clock);

 private:
  // The type's index, the keys of the stack, the thread and the state, and the userData.
  using GroupKey = std::array<std::uint64_t, 5>;
  struct GroupHash {
    std::size_t operator()(const GroupKey& key) const noexcept;
    read::KeyHash spread;
  };

  void add_samples(TypeScan& type, const scan::Batch& batch, scan::ChunkSelection& filter);
  void add_losses(TypeScan& type, const scan::Batch& batch, scan::ChunkSelection& filter) const;
  void note_settings(const scan::Batch& batch);

  const scan::Selection& selection_;
  ProfileDetail detail_;
  SamplerSet wanted_;
  std::shared_ptr<const read::Plans> plans_;
  bool async_profiler_ = false;  // whether plans_ has async-profiler's types
  std::optional<scan::ChunkSelection> filter_;
  std::map<std::size_t, TypeScan> types_;
  tsl::robin_map<GroupKey, std::size_t, GroupHash> groups_;  // to a position in TypeScan::groups
  std::optional<bool> wall_clock_;
};

}  // namespace jfr::detail::profile

// The first step of a profile: adds up the samples of a slice by the keys of their stacks, threads
// and values, without naming anything.
#pragma once

#include <tsl/robin_map.h>

#include <array>
#include <bitset>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <vector>

#include "profile/run_settings.hpp"
#include "profile/sample_plan.hpp"
#include "scan/projection.hpp"

namespace jfr::detail::profile {

/// The samples of one type that have the same stack, thread, thread state, userData and value.
struct SampleGroup {
  std::uint64_t stack = 0;   ///< A key of TypeScan::stacks.
  std::uint64_t thread = 0;  ///< A key of TypeScan::threads.
  ThreadState state = ThreadState::running;
  std::int64_t user_data = 0;
  read::Node value = {};  ///< What is stored at the path of TypePlan::value.
  Amount amount = {};
  std::uint64_t failed = 0;
  std::uint64_t biased = 0;
  /// Set for a series of samples that is still to be cut to the filter's times or to time buckets,
  /// because only the settings tell how far apart they are. It is the time of the first.
  std::optional<std::int64_t> series_start = std::nullopt;
};

/// A thread's earliest jdk.ObjectAllocationSample in the slice, whether it passes the filter or
/// not.
struct FirstAllocation {
  std::int64_t ticks = 0;
  std::uint64_t thread = 0;  ///< A key of TypeScan::threads.
  std::uint64_t bytes = 0;
  std::optional<SampleGroup> passed = std::nullopt;
};

/// How many of `count` evenly spread samples are in the window. `span` is from the first to the
/// last.
std::uint64_t samples_inside(const scan::TimeWindow& window, std::int64_t start,
                             std::uint64_t count, std::uint64_t span);

/// Shares a series of samples out among the buckets, and calls `take(bucket, amount)` for each
/// part. `amount` is what the series has inside the window.
void share_out_series(const TimeBuckets& buckets, const scan::TimeWindow& window,
                      std::int64_t start, std::uint64_t span, const Amount& amount,
                      const std::function<void(std::int64_t, const Amount&)>& take);

/// Each thread has a scan of its own.
class SampleScan {
 public:
  /// What the slice holds of one event type that profiles use.
  struct TypeScan {
    const TypePlan* plan = nullptr;
    /// The states that its samples have, by ThreadState, whether they pass the filter or not.
    std::bitset<4> states = {};
    /// The sum for a type that counts losses or CPU time.
    std::uint64_t sum = 0;
    /// Whether a weight that was asked for had a fraction or was negative.
    bool inexact = false;
    std::vector<SampleGroup> groups = {};
    /// These samples are in no group. `largest_later` is the most bytes that any other one has.
    std::vector<FirstAllocation> firsts = {};
    std::uint64_t largest_later = 0;
    /// These look the groups' keys up.
    scan::Column stacks = {};
    scan::Column threads = {};
  };

  explicit SampleScan(const SamplePlan& plan) : plan_(plan) {}

  /// These three do the work of a scan::BatchConsumer. It asks only for the samples whose rank may
  /// be `worst` or better.
  void start(const read::Chunk& chunk, Rank worst);
  std::optional<scan::FieldPaths> paths_of(const model::Layout& layout);
  void consume(const scan::Batch& batch);

  const TypePlans& type_plans() const { return type_plans_; }
  bool async_profiler() const { return async_profiler_; }
  /// The types whose events were read, by Layout::index.
  const std::map<std::size_t, TypeScan>& types() const { return types_; }
  /// The settings that bear on samples, in file order.
  const std::vector<Setting>& settings() const { return settings_; }
  /// The Java ids of the threads that started in the slice.
  const std::vector<std::int64_t>& started_threads() const { return started_threads_; }

 private:
  struct Columns;
  // The type's index with the state; the keys of the stack, the thread and the value; the userData.
  using GroupKey = std::array<std::uint64_t, 5>;
  struct GroupHash {
    std::size_t operator()(const GroupKey& key) const noexcept;
    read::KeyHash spread;
  };

  bool is_candidate(Rank rank) const { return rank != kNoRank && rank <= worst_; }
  scan::FieldPaths paths_of_samples(const TypePlan& type) const;
  void add_samples(TypeScan& type, const scan::Batch& batch, scan::ChunkSelection& filter);
  bool cut_to_filter(const TypePlan& type, const Columns& columns, std::size_t row,
                     scan::ChunkSelection& filter, SampleGroup& sample) const;
  void add_to_group(TypeScan& type, const Columns& columns, std::size_t row,
                    const SampleGroup& sample);
  void add_by_time(TypeScan& type, const Columns& columns, std::size_t row, SampleGroup sample);
  bool hold_if_first(TypeScan& type, const Columns& columns, std::size_t row,
                     const SampleGroup* passed);
  void add_counts(TypeScan& type, const scan::Batch& batch, scan::ChunkSelection& filter) const;
  void add_settings(const scan::Batch& batch);
  void add_datadog_config(const scan::Batch& batch);

  const SamplePlan& plan_;
  Rank worst_ = kNoRank;
  std::shared_ptr<const read::Plans> plans_;
  TypePlans type_plans_;
  bool async_profiler_ = false;
  std::optional<scan::ChunkSelection> filter_;
  std::map<std::size_t, TypeScan> types_;
  // These two give positions in TypeScan::groups and TypeScan::firsts.
  tsl::robin_map<GroupKey, std::size_t, GroupHash> groups_;
  tsl::robin_map<GroupKey, std::size_t, GroupHash> firsts_;
  std::vector<Setting> settings_;
  std::vector<std::int64_t> started_threads_;
};

}  // namespace jfr::detail::profile

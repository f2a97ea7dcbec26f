// The one pass of a profile over a recording. Threads scan slices, take turns to choose the
// samplers, and then name the samples that were chosen.
#pragma once

#include <atomic>
#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <utility>

#include "profile/contents.hpp"
#include "profile/sample_plan.hpp"
#include "profile/sample_sums.hpp"
#include "scan/stack_table.hpp"

namespace jfr::detail::profile {

/// What a pass has found.
struct PassResult {
  explicit PassResult(const SamplePlan& plan)
      : table({.descriptors = plan.detail().parameters,
               .lines = plan.detail().lines,
               .frame_types = plan.detail().frame_types}),
        fields(plan) {}

  scan::StackTable table;
  SampleSums sums;
  Contents contents;
  FieldCheck fields;
  std::atomic<bool> over_limit = false;
  /// By sampler. Sampler::none has the events of unknown type.
  std::map<Sampler, std::uint64_t> lost;
  /// The samples that were left out of a CPU profile because their threads were waiting.
  std::uint64_t waiting = 0;
  /// What the first run with Sampler::counter counted, and at which interval. Other counters cannot
  /// be added to that.
  std::optional<std::pair<std::string, std::int64_t>> counter;
  std::set<std::pair<std::string, std::int64_t>> other_counters;
  std::int64_t start_nanos = format::kMaxLong;
  std::int64_t end_nanos = format::kMinLong;
  std::uint64_t bytes_read = 0;
  bool unfinished = false;
};

void make_pass(read::RecordingState& recording, const SamplePlan& plan, PassResult& result);

}  // namespace jfr::detail::profile

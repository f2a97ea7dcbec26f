// What the settings of one run of a producer say about its samples.
#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <span>
#include <string>

#include "profile/sample_plan.hpp"

namespace jfr::detail::profile {

/// The state of a sampled thread, as far as it decides what the sample measures.
enum class ThreadState : std::uint8_t {
  running,
  cpu_sample,  ///< async-profiler's state for what was not sampled by the wall clock.
  sleeping,
  waiting,
};

struct Setting {
  std::string type;  ///< The event type that it is for, or empty.
  std::string name;
  std::string value;
};

/// A setting lasts to the end of the run, since older async-profilers write theirs only in the
/// first chunk.
class RunSettings {
 public:
  /// Takes the settings of the next slice.
  void apply(std::span<const Setting> settings, bool async_profiler);

  /// Sampler::none for a thread that was waiting, in samples that are meant to be of CPU time.
  Sampler sampler_of(const TypePlan& type, ThreadState state,
                     std::optional<ProfileKind> kind) const;
  /// The time that one sample stands for, or 0 if that is not recorded.
  std::int64_t period_of(const TypePlan& type, Sampler sampler) const;
  /// Whether a slice has had two periods for the type.
  bool period_changed(const TypePlan& type) const;
  /// What async-profiler's jdk.ExecutionSample counts, and how much of it makes a sample.
  const std::string& event() const { return event_; }
  std::int64_t interval() const { return interval_; }

 private:
  struct Period {
    std::int64_t nanos = 0;
    bool changed = false;
  };

  void apply_to_async_profiler(const Setting& setting);

  std::map<std::string, Period, std::less<>> periods_;  // by type
  bool requests_unthrottled_ = false;
  // These are async-profiler's.
  std::string event_;
  std::int64_t interval_ = 0;
  std::optional<std::int64_t> wall_interval_;
};

}  // namespace jfr::detail::profile

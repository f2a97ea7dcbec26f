// The table of which event types make which profile, and of how their events are weighted.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string_view>

#include <jfr/profile.hpp>

namespace jfr::detail::profile {

/// What is measured. A profile is of one family: the first in this list that has samples.
enum class Family : std::uint8_t {
  cpu,
  counter,  ///< async-profiler's samples of something else than time, such as cache misses.
  wall,
  request,
  alloc,
  lock,
  exception,
  io,
  leak,
  malloc,
  other,
  none,
};

/// A way of measuring, whose event types may be added together. Of a family's samplers, each run of
/// a producer gives the first in this list that has samples in that run.
enum class Sampler : std::uint8_t {
  cpu_time,
  datadog_cpu,
  execution,
  counter,
  wall_clock,
  datadog_wall,
  wall_request,  ///< The stack-trace requests of libjfr's option wall.
  request,
  datadog_alloc,
  alloc_sample,
  tlab,
  java_lock,
  native_lock,
  exception,
  datadog_exception,
  error,
  io,
  live_object,
  datadog_live,
  old_object,
  malloc,
  other,
  none,
};

Family family_of(Sampler sampler);
ProfileKind kind_of(Family family);
std::string_view name_of(ProfileKind kind);
std::string_view name_of(ProfileUnit unit);

inline constexpr std::string_view kExecutionSampleType = "jdk.ExecutionSample";
inline constexpr std::string_view kNativeSampleType = "jdk.NativeMethodSample";

struct SampleType {
  enum class Use : std::uint8_t {
    sample,
    loss,
    setting,
    datadog_config,
    thread_start,
    process_time
  };

  std::string_view name;
  Sampler sampler = Sampler::none;
  Use use = Use::sample;
  /// These are names of fields. Without `count`, an event is one sample. Without `weight`, its
  /// weight is its number of samples. `leaf` is the field that ProfileOptions::leaf calls "auto".
  std::string_view count = {};
  std::string_view weight = {};
  std::string_view weight_if_zero = {};
  std::string_view factor = {};
  std::string_view leaf = {};
  /// For samples that a timer takes, its producer's default period in nanoseconds.
  std::int64_t usual_period = 0;
};

std::span<const SampleType> sample_types();
/// The name that a type of format 1.0 has in later formats. Other names are returned unchanged.
std::string_view modern_name(std::string_view type_name);
/// Returns null for a type that is not in the table.
const SampleType* find_sample_type(std::string_view name);
/// The kind of profile that a field such as objectClass is the leaf of.
std::optional<ProfileKind> kind_with_leaf(std::string_view field);
/// The entry for any other type that has a stack.
const SampleType& other_sample_type();

}  // namespace jfr::detail::profile

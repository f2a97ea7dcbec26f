// The table of which event types make which profile, and of how their events are weighted.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>

#include <jfr/profile.hpp>

namespace jfr::detail::profile {

/// A way of measuring, whose event types may be added together. A profile uses one sampler: the
/// first in this list that has samples.
enum class Sampler : std::uint8_t {
  cpu_time,
  datadog_cpu,
  execution,
  wall_clock,
  datadog_wall,
  request,
  datadog_alloc,
  alloc_sample,
  tlab,
  java_lock,
  native_lock,
  none,
};
inline constexpr std::size_t kSamplers = static_cast<std::size_t>(Sampler::none);

ProfileKind profile_of(Sampler sampler);
ProfileUnit weight_unit_of(Sampler sampler);
std::string_view name_of(ProfileKind kind);
std::string_view name_of(ProfileUnit unit);

struct SampleType {
  enum class Use : std::uint8_t { sample, loss, setting };

  std::string_view name;
  Sampler sampler = Sampler::none;
  Use use = Use::sample;
  /// These are names of fields. Without `count`, an event is one sample. Without `weight`, its
  /// weight is its number of samples.
  std::string_view count = {};
  std::string_view weight = {};
  std::string_view weight_if_zero = {};
  std::string_view factor = {};
};

/// Returns null for a type that no profile uses. The type names of format 1.0 are recognized too.
const SampleType* find_sample_type(std::string_view name);

}  // namespace jfr::detail::profile

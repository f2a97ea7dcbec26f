// Which events make which profile, and what each of them weighs.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>

#include <jfr/profile.hpp>

namespace jfr::detail::profile {

/// One way of measuring: event types that may be added together. A profile has one sampler, the
/// first of these that has samples.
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
  /// Names of fields. Without `count` an event is one sample; without `weight` that is its weight.
  std::string_view count = {};
  std::string_view weight = {};
  std::string_view weight_if_zero = {};
  std::string_view factor = {};
};

/// Null for a type that no profile looks at. It knows the names of format 1.0 too.
const SampleType* find_sample_type(std::string_view name);

}  // namespace jfr::detail::profile

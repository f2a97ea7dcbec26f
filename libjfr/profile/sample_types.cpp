#include "profile/sample_types.hpp"

#include <algorithm>
#include <array>

#include "scan/sample_events.hpp"

namespace jfr::detail::profile {
namespace {

using SampleUse = SampleType::Use;

constexpr SampleType loss_type(std::string_view name, Sampler sampler) {
  return {name, sampler, SampleUse::loss, scan::lost_count_field(name)};
}

constexpr auto kSampleTypes = std::to_array<SampleType>({
    {.name = scan::kCpuTimeSampleType, .sampler = Sampler::cpu_time, .weight = "samplingPeriod"},
    {.name = "datadog.ExecutionSample", .sampler = Sampler::datadog_cpu, .count = "weight"},
    {.name = "jdk.ExecutionSample", .sampler = Sampler::execution},
    {.name = "profiler.WallClockSample", .sampler = Sampler::wall_clock, .count = "samples"},
    {.name = "profiler.WallClockSleeping", .sampler = Sampler::wall_clock, .count = "samplesCount"},
    {.name = "datadog.MethodSample", .sampler = Sampler::datadog_wall, .count = "weight"},
    {.name = model::kRequestType, .sampler = Sampler::request},
    {.name = "datadog.ObjectSample",
     .sampler = Sampler::datadog_alloc,
     .weight = "size",
     .factor = "weight"},
    {.name = "jdk.ObjectAllocationSample", .sampler = Sampler::alloc_sample, .weight = "weight"},
    // The object that needed a new TLAB stands for all the objects that are allocated in it.
    {.name = "jdk.ObjectAllocationInNewTLAB",
     .sampler = Sampler::tlab,
     .weight = "tlabSize",
     .weight_if_zero = "allocationSize"},
    {.name = "jdk.ObjectAllocationOutsideTLAB",
     .sampler = Sampler::tlab,
     .weight = "allocationSize"},
    {.name = "jdk.JavaMonitorEnter", .sampler = Sampler::java_lock, .weight = model::kDuration},
    {.name = "jdk.ThreadPark", .sampler = Sampler::java_lock, .weight = model::kDuration},
    {.name = "profiler.NativeLock", .sampler = Sampler::native_lock, .weight = model::kDuration},
    loss_type("jdk.CPUTimeSamplesLost", Sampler::cpu_time),
    loss_type("jdk.StackTraceRequestsLost", Sampler::request),
    {"datadog.WallClockSamplingEpoch", Sampler::datadog_wall, SampleUse::loss, "numFailedSamples"},
    {"libjfr.EventsLost", Sampler::none, SampleUse::loss, "lostEvents"},
    {"jdk.ActiveSetting", Sampler::none, SampleUse::setting},
});

}  // namespace

ProfileKind profile_of(Sampler sampler) {
  if (sampler <= Sampler::execution) return ProfileKind::cpu;
  if (sampler <= Sampler::datadog_wall) return ProfileKind::wall;
  if (sampler == Sampler::request) return ProfileKind::request;
  return sampler <= Sampler::tlab ? ProfileKind::alloc : ProfileKind::lock;
}

ProfileUnit weight_unit_of(Sampler sampler) {
  if (sampler == Sampler::cpu_time || profile_of(sampler) == ProfileKind::lock)
    return ProfileUnit::nanoseconds;
  return profile_of(sampler) == ProfileKind::alloc ? ProfileUnit::bytes : ProfileUnit::samples;
}

std::string_view name_of(ProfileKind kind) {
  return std::array{"cpu", "wall", "request", "alloc", "lock"}[static_cast<std::size_t>(kind)];
}

std::string_view name_of(ProfileUnit unit) {
  return std::array{"samples", "nanoseconds", "bytes"}[static_cast<std::size_t>(unit)];
}

const SampleType* find_sample_type(std::string_view name) {
  constexpr std::string_view kFormat1Prefix = "com.oracle.";
  if (name.starts_with(kFormat1Prefix)) name.remove_prefix(kFormat1Prefix.size());
  const auto* const found = std::ranges::find(kSampleTypes, name, &SampleType::name);
  return found == kSampleTypes.end() ? nullptr : found;
}

}  // namespace jfr::detail::profile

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

constexpr SampleType timer_type(std::string_view name, Sampler sampler, std::string_view count,
                                std::int64_t usual_millis) {
  return {
      .name = name, .sampler = sampler, .count = count, .usual_period = usual_millis * 1'000'000};
}

constexpr SampleType weighted_type(std::string_view name, Sampler sampler, std::string_view weight,
                                   std::string_view leaf = {}, std::string_view factor = {}) {
  return {.name = name, .sampler = sampler, .weight = weight, .factor = factor, .leaf = leaf};
}

constexpr std::string_view kObjectClass = "objectClass";

constexpr auto kSampleTypes = std::to_array<SampleType>({
    weighted_type(scan::kCpuTimeSampleType, Sampler::cpu_time, "samplingPeriod"),
    timer_type("datadog.ExecutionSample", Sampler::datadog_cpu, "weight", 10),
    timer_type(kExecutionSampleType, Sampler::execution, "", 20),
    timer_type("profiler.WallClockSample", Sampler::wall_clock, "samples", 50),
    timer_type("profiler.WallClockSleeping", Sampler::wall_clock, "samplesCount", 50),
    timer_type("datadog.MethodSample", Sampler::datadog_wall, "weight", 50),
    timer_type(model::kRequestType, Sampler::request, "", 20),
    weighted_type("datadog.ObjectSample", Sampler::datadog_alloc, "size", kObjectClass, "weight"),
    weighted_type("jdk.ObjectAllocationSample", Sampler::alloc_sample, "weight", kObjectClass),
    // The object that needed a new TLAB stands for all the objects that are allocated in it.
    {.name = "jdk.ObjectAllocationInNewTLAB",
     .sampler = Sampler::tlab,
     .weight = "tlabSize",
     .weight_if_zero = "allocationSize",
     .leaf = kObjectClass},
    weighted_type("jdk.ObjectAllocationOutsideTLAB", Sampler::tlab, "allocationSize", kObjectClass),
    weighted_type("jdk.JavaMonitorEnter", Sampler::java_lock, model::kDuration, "monitorClass"),
    weighted_type("jdk.ThreadPark", Sampler::java_lock, model::kDuration, "parkedClass"),
    weighted_type("profiler.NativeLock", Sampler::native_lock, model::kDuration),
    {.name = "jdk.JavaExceptionThrow", .sampler = Sampler::exception},
    {.name = "datadog.ExceptionSample", .sampler = Sampler::datadog_exception},
    // The JDK records an Error as an exception too.
    {.name = "jdk.JavaErrorThrow", .sampler = Sampler::error},
    weighted_type("jdk.SocketRead", Sampler::io, model::kDuration),
    weighted_type("jdk.SocketWrite", Sampler::io, model::kDuration),
    weighted_type("jdk.FileRead", Sampler::io, model::kDuration),
    weighted_type("jdk.FileWrite", Sampler::io, model::kDuration),
    weighted_type("jdk.FileForce", Sampler::io, model::kDuration),
    weighted_type("profiler.LiveObject", Sampler::live_object, "allocationSize", kObjectClass),
    weighted_type("datadog.HeapLiveObject", Sampler::datadog_live, "size", kObjectClass, "weight"),
    weighted_type("jdk.OldObjectSample", Sampler::old_object, "objectSize", "object.type"),
    weighted_type("profiler.Malloc", Sampler::malloc, "size"),
    timer_type(kNativeSampleType, Sampler::other, "", 20),
    loss_type("jdk.CPUTimeSamplesLost", Sampler::cpu_time),
    loss_type("jdk.StackTraceRequestsLost", Sampler::request),
    {"datadog.WallClockSamplingEpoch", Sampler::datadog_wall, SampleUse::loss, "numFailedSamples"},
    {"libjfr.EventsLost", Sampler::none, SampleUse::loss, "lostEvents"},
    {"libjfr.ProcessCpuTime", Sampler::none, SampleUse::process_time, "cpuTime"},
    {"jdk.ActiveSetting", Sampler::none, SampleUse::setting},
    {"datadog.DatadogProfilerConfig", Sampler::none, SampleUse::datadog_config},
    {"jdk.ThreadStart", Sampler::none, SampleUse::thread_start},
});

// The last sampler of each family, in the order of Family.
constexpr std::array kLastSamplers = {Sampler::execution, Sampler::counter, Sampler::wall_request,
                                      Sampler::request,   Sampler::tlab,    Sampler::native_lock,
                                      Sampler::error,     Sampler::io,      Sampler::old_object,
                                      Sampler::malloc,    Sampler::other,   Sampler::none};

}  // namespace

Family family_of(Sampler sampler) {
  return static_cast<Family>(std::ranges::lower_bound(kLastSamplers, sampler) -
                             kLastSamplers.begin());
}

// ProfileKind has the order of Family, without the counters.
ProfileKind kind_of(Family family) {
  if (family == Family::cpu) return ProfileKind::cpu;
  if (family == Family::counter || family == Family::none) return ProfileKind::other;
  return static_cast<ProfileKind>(static_cast<int>(family) - 1);
}

std::string_view name_of(ProfileKind kind) {
  return std::array{"cpu",       "wall", "request", "alloc",  "lock",
                    "exception", "io",   "leak",    "malloc", "event"}
      .at(static_cast<std::size_t>(kind));
}

std::string_view name_of(ProfileUnit unit) {
  return std::array{"samples", "nanoseconds", "bytes", "count"}.at(static_cast<std::size_t>(unit));
}

std::span<const SampleType> sample_types() { return kSampleTypes; }

std::string_view modern_name(std::string_view type_name) {
  constexpr std::string_view kFormat1Prefix = "com.oracle.";
  return type_name.substr(type_name.starts_with(kFormat1Prefix) ? kFormat1Prefix.size() : 0);
}

const SampleType* find_sample_type(std::string_view name) {
  const auto* const found = std::ranges::find(kSampleTypes, modern_name(name), &SampleType::name);
  return found == kSampleTypes.end() ? nullptr : found;
}

std::optional<ProfileKind> kind_with_leaf(std::string_view field) {
  for (const SampleType& type : sample_types()) {
    if (!field.empty() && type.leaf == field) return kind_of(family_of(type.sampler));
  }
  return std::nullopt;
}

const SampleType& other_sample_type() {
  static constexpr SampleType kOther = weighted_type("", Sampler::other, model::kDuration);
  return kOther;
}

}  // namespace jfr::detail::profile

#include "profile/contents.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <utility>

#include "profile/profile_text.hpp"

namespace jfr::detail::profile {
namespace {

// How to record each kind of profile, in the order of ProfileKind.
constexpr auto kWaysToRecord = std::to_array<std::string_view>({
    "the JDK's settings=default, or libjfr's option cpu=10ms",
    "libjfr's option wall=20ms, or async-profiler's -e wall",
    "libjfr's setting jdk.StackTraceRequest#enabled=true, in a program that requests stacks",
    "the JDK's settings=profile, the libjfr agent's option alloc=512k, or async-profiler's --alloc",
    "the JDK's settings jdk.JavaMonitorEnter#enabled=true and jdk.JavaMonitorEnter#threshold=1ms, "
    "or the libjfr agent's option lock=10ms",
    "the JDK's setting jdk.JavaExceptionThrow#enabled=true",
    "the JDK's settings for jdk.SocketRead, jdk.FileRead and the like: #enabled=true and "
    "#threshold=0ms",
    "the JDK's settings=profile, or async-profiler's --alloc with --live",
    "async-profiler's --nativemem",
    "the setting TYPE#enabled=true",
});

}  // namespace

std::string ways_to_record(ProfileKind kind) {
  return fmt::format("{} samples are recorded with {}", name_of(kind),
                     kWaysToRecord.at(static_cast<std::size_t>(kind)));
}

void Contents::add(std::span<const scan::TypeTally> tallies, const TypePlans& plans,
                   std::span<const Setting> settings, const RunSettings& run) {
  for (const Setting& setting : settings) {
    if (setting.name == "enabled") enabled_[setting.type] = setting.value == "true";
    if (setting.name == "threshold") thresholds_[setting.type] = setting.value;
    if (setting.name == "period" || setting.name == "interval") has_period_ = true;
  }
  for (const scan::TypeTally& tally : tallies) {
    const model::Layout& layout = *tally.type;
    OfType& contents = types_[layout.name()];
    if (contents.events == 0 && layout.position_of(model::kStackTrace) == layout.slots.size())
      contents.declared = layout.declared;
    contents.events += tally.events;
    const auto plan = plans.find(layout.index);
    if (plan == plans.end() || plan->second.type->use != SampleType::Use::sample) continue;
    const Sampler sampler = run.sampler_of(plan->second, ThreadState::running, std::nullopt);
    if (sampler == Sampler::counter)
      contents.profiles.insert(run.event());
    else if (sampler == Sampler::other)
      contents.profiles.insert(fmt::format("--events {}", model::simple_name(layout.name())));
    else
      contents.profiles.emplace(name_of(kind_of(family_of(sampler))));
  }
}

std::uint64_t Contents::count_of(std::string_view type) const {
  std::uint64_t count = 0;
  for (const auto& [name, contents] : types_)
    count += modern_name(name) == type ? contents.events : 0;
  return count;
}

std::string Contents::describe() const {
  constexpr std::size_t kOthersShown = 5;
  constexpr std::size_t kSamplesShown = 12;
  std::vector<std::pair<std::uint64_t, std::string>> samples;
  std::vector<std::pair<std::uint64_t, std::string>> others;
  for (const auto& [name, contents] : types_) {
    const std::string counted = with_commas(contents.events) + " " + name;
    if (contents.profiles.empty())
      others.emplace_back(contents.events, counted);
    else
      samples.emplace_back(contents.events,
                           fmt::format("{} ({})", counted, fmt::join(contents.profiles, ", ")));
  }
  auto& shown = samples.empty() ? others : samples;
  if (shown.empty()) return "no events";
  std::ranges::sort(shown, std::greater());
  const std::size_t count = std::min(shown.size(), samples.empty() ? kOthersShown : kSamplesShown);
  std::string text;
  for (std::size_t i = 0; i < count; ++i) text += (i == 0 ? "" : ", ") + shown[i].second;
  if (count < shown.size()) text += fmt::format(" and {} more types", shown.size() - count);
  return text;
}

std::string Contents::how_to_record(ProfileKind kind) const {
  std::vector<std::string> on;
  std::vector<std::string_view> off;
  for (const SampleType& type : sample_types()) {
    const auto enabled = enabled_.find(type.name);
    if (enabled == enabled_.end() || kind_of(family_of(type.sampler)) != kind) continue;
    // libjfr enables jdk.ExecutionSample without a period, and writes it only as a copy of each
    // jdk.CPUTimeSample. That setting alone takes no samples, so it is not reported as enabled.
    if (type.name == kExecutionSampleType && enabled->second && !has_period_) continue;
    const auto threshold = thresholds_.find(type.name);
    if (!enabled->second)
      off.push_back(type.name);
    else if (threshold == thresholds_.end())
      on.emplace_back(type.name);
    else
      on.push_back(fmt::format("{} (threshold {})", type.name, threshold->second));
  }
  if (!on.empty()) {
    return fmt::format(
        "the settings enable {}, but no such event came; the recording may be too short, "
        "or the program idle",
        fmt::join(on, " and "));
  }
  return (off.empty() ? "" : fmt::format("the settings turn off {}; ", fmt::join(off, " and "))) +
         ways_to_record(kind);
}

std::vector<std::string> Contents::without_stacks(const scan::TypeSelection& selection) const {
  std::vector<std::string> names;
  for (const auto& [name, contents] : types_) {
    if (contents.declared && selection.accepts(*contents.declared)) names.push_back(name);
  }
  return names;
}

}  // namespace jfr::detail::profile

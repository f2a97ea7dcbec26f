#include "profile/run_settings.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <set>

#include "base/quantities.hpp"

namespace jfr::detail::profile {
namespace {

constexpr std::int64_t kAsyncProfilersCpuPeriod = 10'000'000;
constexpr std::int64_t kAsyncProfilersWallPeriod = 50'000'000;

bool measures_time(std::string_view event) {
  constexpr auto kClocks = std::to_array<std::string_view>(
      {"", "cpu", "cpu-clock", "task-clock", "itimer", "ctimer", "wall", "alloc", "lock"});
  return std::ranges::find(kClocks, event) != kClocks.end();
}

std::int64_t positive_number(std::string_view text) {
  std::int64_t number = 0;
  std::from_chars(text.data(), text.data() + text.size(), number);
  return std::max<std::int64_t>(number, 0);
}

}  // namespace

// async-profiler writes the setting "event" before the others. It writes "wall" only if the
// wall-clock sampler runs beside that event, so a new "event" clears the wall-clock interval.
void RunSettings::apply_to_async_profiler(const Setting& setting) {
  if (setting.name == "event") {
    event_ = setting.value;
    wall_interval_.reset();
  } else if (setting.name == "interval") {
    interval_ = positive_number(setting.value);
  } else if (setting.name == "wall") {
    wall_interval_ = positive_number(setting.value);
  }
}

void RunSettings::apply(std::span<const Setting> settings, bool async_profiler) {
  std::set<std::string_view> seen;
  for (const Setting& setting : settings) {
    if (async_profiler) apply_to_async_profiler(setting);
    if (setting.name == "throttle" && setting.type == model::kRequestType)
      requests_unthrottled_ = setting.value == "off";
    if (setting.name != "period") continue;
    const std::int64_t nanos = base::parse_duration(setting.value).value_or(0);
    if (nanos == 0) continue;
    Period& period = periods_[setting.type];
    period.changed |= !seen.insert(setting.type).second && period.nanos != nanos;
    period.nanos = nanos;
  }
}

// Since version 2.10, async-profiler gives its CPU samples a state of their own. Before that they
// were "runnable", like the wall-clock samples of running threads.
Sampler RunSettings::sampler_of(const TypePlan& type, ThreadState state,
                                std::optional<ProfileKind> kind) const {
  if (type.by_state) {
    const bool has_wall_clock = event_ == "wall" || wall_interval_;
    if (state == ThreadState::sleeping || (has_wall_clock && state != ThreadState::cpu_sample))
      return Sampler::wall_clock;
    if (!measures_time(event_)) return Sampler::counter;
  }
  if (type.sampler == Sampler::execution && state >= ThreadState::sleeping) return Sampler::none;
  // The option wall leaves no other trace in a recording than that it turns the throttle off.
  const bool by_wall_clock =
      type.sampler == Sampler::request && kind == ProfileKind::wall && requests_unthrottled_;
  return by_wall_clock ? Sampler::wall_request : type.sampler;
}

std::int64_t RunSettings::period_of(const TypePlan& type, Sampler sampler) const {
  if (sampler == Sampler::counter || sampler == Sampler::request) return 0;
  if (sampler == Sampler::wall_clock && (event_ == "wall" || wall_interval_)) {
    if (wall_interval_.value_or(0) > 0) return wall_interval_.value_or(0);
    return event_ == "wall" && interval_ > 0 ? interval_ : kAsyncProfilersWallPeriod;
  }
  if (type.by_state && !event_.empty()) return interval_ > 0 ? interval_ : kAsyncProfilersCpuPeriod;
  const auto found = periods_.find(type.type->name);
  return found == periods_.end() || type.type->usual_period == 0 ? 0 : found->second.nanos;
}

bool RunSettings::period_changed(const TypePlan& type) const {
  const auto found = periods_.find(type.type->name);
  return found != periods_.end() && found->second.changed;
}

}  // namespace jfr::detail::profile

#include "rewrite/kept_settings.hpp"

#include <algorithm>
#include <string>

#include "scan/sample_events.hpp"

namespace jfr::detail::rewrite {

KeptSettings::KeptSettings(const read::Chunk& chunk, std::span<const scan::Selection> include) {
  const model::TypeTable& types = chunk.plans().types();
  const model::Layout* settings = types.find("jdk.ActiveSetting");
  if (settings == nullptr || !settings->defect.empty()) return;
  settings_type_ = settings;
  const auto if_kept = [&](std::string_view name) {
    const model::Layout* type = types.find(name);
    const auto accepts = [&](const scan::Selection& each) {
      return each.types().accepts(type->declared);
    };
    return type != nullptr && std::ranges::all_of(include, accepts) ? type : nullptr;
  };
  of_async_profiler_ =
      scan::is_from_async_profiler(types) &&
      (if_kept("jdk.ExecutionSample") != nullptr || if_kept("profiler.WallClockSample") != nullptr);

  const auto drops_periods = [&](const scan::Selection& each) {
    return (each.narrow() && each.tests_values()) ||
           !each.window().overlaps(chunk.header().start_nanos, chunk.end_nanos());
  };
  if (if_kept(settings->name()) == nullptr || std::ranges::any_of(include, drops_periods)) return;
  for (const char* name :
       {"jdk.ExecutionSample", "jdk.NativeMethodSample", "jdk.StackTraceRequest"}) {
    if (const model::Layout* type = if_kept(name)) with_period_.push_back(type->id);
  }
}

bool KeptSettings::keeps(const read::Node& event) const {
  if (!may_keep(*event.type)) return false;
  std::string scratch;
  const std::string_view name = read::text_of(read::field(event, "name"), scratch);
  if (name == "event" || name == "wall" || name == "interval") return of_async_profiler_;
  const auto id = static_cast<format::TypeId>(read::integer_of(read::field(event, "id")));
  return (name == "period" || name == "throttle") && std::ranges::count(with_period_, id) > 0;
}

}  // namespace jfr::detail::rewrite

// Explains a recording that has no samples.
#include <algorithm>
#include <string>

#include "recorder/recorder_state.hpp"

namespace jfr::detail::recorder {

std::string RecorderState::why_no_samples() const {
  const bool has_losses =
      std::ranges::any_of(shared_.lost, [](const auto& count) { return count.load() != 0; });
  if (!published_ || event_consumers_.has_had_stacks() || has_losses || has_types_for_walker_)
    return {};
  const bool cpu = settings_.enabled(config::kCpuTimeEvent) && settings_.cpu_period() != 0;
  const bool requests = settings_.enabled(config::kRequestEvent);
  if (!cpu && !requests) {
    return "its settings turn no sampling on; add cpu=10ms or wall=20ms, or "
           "jdk.StackTraceRequest#enabled=true to allow requests";
  }
  if (held_) return "it ended before its delay was over";
  if (cpu) return "no thread used a whole sampling period of CPU time; try a shorter one with cpu=";
  if (settings_.wall_period != 0) return "it ended before the first period of wall= was over";
  return "its settings allow only requests, and none was made; add cpu=10ms or wall=20ms";
}

}  // namespace jfr::detail::recorder

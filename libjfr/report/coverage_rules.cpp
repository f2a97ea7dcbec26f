// The rules "lost-events" and "events-off", which say what the other rules could not see.
#include <fmt/core.h>

#include <array>

#include "report/findings.hpp"
#include "report/wording.hpp"

namespace jfr::detail::report {
namespace {

struct Need {
  std::string_view topic;
  /// Any of these types will do. The first is the one to suggest.
  std::string_view types;
};

constexpr auto kNeeds = std::to_array<Need>({
    {"waits for monitors", "jdk.JavaMonitorEnter"},
    {"waits for other locks", "jdk.ThreadPark"},
    {"GC pauses", "jdk.GCPhasePause, jdk.GarbageCollection"},
    {"safepoints", "jdk.SafepointBegin"},
    {"heap growth", "jdk.GCHeapSummary"},
    {"leak candidates", "jdk.OldObjectSample"},
    {"CPU hot spots", "jdk.ExecutionSample, jdk.CPUTimeSample, datadog.ExecutionSample"},
    {"allocation hot spots", "jdk.ObjectAllocationSample, jdk.ObjectAllocationInNewTLAB"},
    {"exception storms", "jdk.ExceptionStatistics, jdk.JavaExceptionThrow"},
    {"slow sockets", "jdk.SocketRead"},
    {"slow files", "jdk.FileRead, jdk.FileWrite"},
});

void find_events_that_are_off(Examination& examination) {
  const Run& run = examination.run;
  std::vector<Need> needs(kNeeds.begin(), kNeeds.end());
  if (run.configuration.container_processors > 0)
    needs.push_back({"container throttling", "jdk.ContainerCPUThrottling"});
  std::erase_if(
      needs, [&](const Need& need) { return examination.measurements.records(run, need.types); });
  if (needs.empty()) return;
  // Where much is missing, nobody would turn the events on one by one.
  constexpr std::size_t kMostNamedTypes = 4;
  Words topics;
  for (const Need& need : needs) {
    topics.emplace_back(need.topic);
    if (needs.size() <= kMostNamedTypes)
      topics.back() += fmt::format(" ({})", need.types.substr(0, need.types.find(',')));
  }
  examination.drafts.push_back(
      {RuleId::events_off,
       false,
       run.from,
       run.to,
       static_cast<double>(topics.size()),
       fmt::format("The report cannot show {}, since {}. A JDK records most of what the report "
                   "needs with -XX:StartFlightRecording:settings=profile.",
                   listed(topics),
                   run.has_settings ? "those events were off" : "the recording has no such events"),
       {run.has_settings ? Words{"view", "active-settings"} : Words{"summary"},
        Suggestion::Events::all}});
}

}  // namespace

void apply_coverage_rules(Examination& examination) {
  const Run& run = examination.run;
  if (!run.losses.empty()) {
    examination.drafts.push_back(
        {RuleId::lost_events,
         false,
         run.loss_time.from,
         run.loss_time.to,
         static_cast<double>(run.loss_time.length()),
         fmt::format("The producer lost {}, so counts in this report may be too low.",
                     listed(run.losses)),
         {{"summary", "--events", "*Los?"}, Suggestion::Events::all}});
  }
  find_events_that_are_off(examination);
}

}  // namespace jfr::detail::report

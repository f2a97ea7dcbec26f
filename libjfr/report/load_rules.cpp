// The rules about CPU time, allocation and exceptions.
#include <fmt/core.h>

#include <algorithm>

#include "report/findings.hpp"
#include "report/wording.hpp"

namespace jfr::detail::report {
namespace {

// Turns "jdk.ExecutionSample" into "ExecutionSample", which also matches the name in JDK 9 and 10.
std::string short_names(std::string events) {
  for (std::size_t at = events.find("jdk."); at != std::string::npos; at = events.find("jdk."))
    events.erase(at, 4);
  return events;
}

void find_throttling(Examination& examination) {
  const Run& run = examination.run;
  const auto share_of = [](const Stretch& periods) {
    return periods.count > 0 ? periods.amount / periods.count : 0;
  };
  const auto graded =
      graded_episodes(run.throttling, kThrottledShare, kThrottledShareNote, share_of,
                      [](const Stretch& episode) { return episode.amount >= kThrottledPeriods; });
  const double quota = run.configuration.container_processors;
  for (const auto& [episode, is_problem] : graded) {
    examination.drafts.push_back(
        {RuleId::cpu_throttling,
         is_problem,
         episode.from,
         episode.to,
         episode.amount,
         fmt::format("The container used up its CPU quota{} and was stopped in {} of {} ({}).",
                     quota > 0 ? " of " + cpus_text(quota) : "", count_text(episode.amount),
                     counted(episode.count, "period"), percent_text(share_of(episode))),
         {{"view", "ContainerCPUThrottling"}}});
  }
}

void name_exceptions(Draft& draft, const Draft::Answers& answers) {
  // The JDK records an Error as an exception too.
  const bool has_exceptions = !answers[0].empty();
  const std::vector<Row>& rows = answers[has_exceptions ? 0 : 1];
  const double recorded = sum_of(rows, "count");
  if (!has_exceptions && recorded < draft.size / 2) {
    draft.message +=
        " To see their classes and stacks, record with jdk.JavaExceptionThrow#enabled=true.";
    return;
  }
  draft.message += fmt::format(" Of the {} that were recorded, {} are {}{}.", count_text(recorded),
                               percent_text(rows[0].number("count") / recorded),
                               rows[0].name("thrownClass"), from_app_frame(rows[0]));
  draft.suggestion = {{"view", has_exceptions ? "JavaExceptionThrow" : "JavaErrorThrow", "--by",
                       "thrownClass,appFrame", "-n", "10"}};
}

void find_exception_storms(Examination& examination) {
  const Run& run = examination.run;
  const auto is_stormy = [](const Stretch& each) { return each.per_second() >= kStormRate; };
  for (const Stretch& storm :
       episodes(run.counts_exceptions ? run.exceptions : examination.in_steps(run.exceptions),
                is_stormy)) {
    if (storm.amount < kStormExceptionsNote) continue;
    Draft draft{RuleId::exception_storm, storm.amount >= kStormExceptions, storm.from, storm.to,
                storm.amount};
    draft.message = fmt::format("{} were created, {} a second.", counted(storm.amount, "exception"),
                                count_text(storm.per_second()));
    draft.suggestion = {{"view", "ExceptionStatistics"}};
    for (const char* type : {"jdk.JavaExceptionThrow", "jdk.JavaErrorThrow"}) {
      draft.questions.push_back(sorted_by(
          "count",
          groups(events_of(type, during(storm.from, storm.to)), "thrownClass, appFrame, count")));
    }
    draft.complete = name_exceptions;
    examination.drafts.push_back(std::move(draft));
  }
}

void find_saturation(Examination& examination) {
  const Run& run = examination.run;
  const auto is_busy = [](const Stretch& load) { return load.per_nanosecond() >= kBusyCpuShare; };
  for (const Stretch& busy : episodes(run.jvm_cpu, is_busy)) {
    if (busy.length() < kBusyCpuLength || busy.to <= run.start_up_end) continue;
    examination.drafts.push_back(
        {RuleId::cpu_saturation,
         false,
         busy.from,
         busy.to,
         busy.amount,
         fmt::format("The JVM used {} of the CPUs.", percent_text(busy.per_nanosecond())),
         {run.cpu_events.empty() ? Words{"view", "CPULoad"}
                                 : Words{"top", "--events", short_names(run.cpu_events)}}});
  }
}

void find_busy_machine(Examination& examination) {
  const Run& run = examination.run;
  // Here the count is the part of the machine's load that is not the JVM's.
  std::vector<Stretch> loads = run.machine_cpu;
  for (std::size_t i = 0; i < loads.size(); ++i)
    loads[i].count = loads[i].amount - run.jvm_cpu[i].amount;
  const auto others = [](const Stretch& load) {
    return load.count / static_cast<double>(load.length());
  };
  const auto is_crowded = [&](const Stretch& load) {
    return load.per_nanosecond() >= kBusyCpuShare && others(load) >= kOtherProcessesShare;
  };
  for (const Stretch& busy : episodes(loads, is_crowded)) {
    if (busy.length() < kBusyCpuLength) continue;
    examination.drafts.push_back(
        {RuleId::busy_machine,
         false,
         busy.from,
         busy.to,
         busy.count,
         fmt::format("The machine's CPUs were {} busy, and other processes used {} of them. That "
                     "can make any pause or wait longer.",
                     percent_text(busy.per_nanosecond()), percent_text(others(busy))),
         {{"view", "CPULoad"}}});
  }
}

Stretch total_of(const Sites& sites) {
  Stretch total;
  for (const auto& [method, site] : sites) {
    total.amount += site.total.amount;
    total.count += site.total.count;
  }
  return total;
}

void find_cpu_hot_spots(Examination& examination) {
  const Run& run = examination.run;
  const Stretch all = total_of(run.cpu_sites);
  for (const auto& [method, site] : run.cpu_sites) {
    const Stretch& hot = site.total;
    const double share = all.amount > 0 ? hot.amount / all.amount : 0;
    if (method.empty() || share < kHotSpotShare || hot.count < kHotSpotSamples) continue;
    examination.drafts.push_back(
        {RuleId::cpu_hot_spot,
         false,
         hot.from,
         hot.to,
         share,
         fmt::format("{} is the innermost frame in {} of the CPU profile: {} of {}.", method,
                     percent_text(share), count_text(hot.count), counted(all.count, "sample")),
         {{"top", "--events", short_names(run.cpu_events)}, Suggestion::Events::of_report}});
  }
}

void find_allocation_hot_spots(Examination& examination) {
  const Run& run = examination.run;
  const Stretch all = total_of(run.allocation_sites);
  for (const auto& [method, site] : run.allocation_sites) {
    const Stretch& hot = site.total;
    if (method.empty() || hot.amount < std::max(kHotSpotBytes, all.amount * kHotSpotShare) ||
        hot.per_second() < kHotSpotBytesPerSecond)
      continue;
    examination.drafts.push_back(
        {RuleId::allocation_hot_spot,
         false,
         hot.from,
         hot.to,
         hot.amount,
         fmt::format("{} allocated about {}, or {} a second, which is {} of all allocation.",
                     method, bytes_text(hot.amount), bytes_text(hot.per_second()),
                     percent_text(hot.amount / all.amount)),
         {{"top", "--events", short_names(run.allocation_events), "--by", "appFrame"},
          Suggestion::Events::of_report}});
  }
}

}  // namespace

void apply_load_rules(Examination& examination) {
  find_throttling(examination);
  find_exception_storms(examination);
  find_saturation(examination);
  find_busy_machine(examination);
  find_cpu_hot_spots(examination);
  find_allocation_hot_spots(examination);
}

}  // namespace jfr::detail::report

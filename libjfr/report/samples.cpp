#include "report/samples.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

namespace jfr::detail::report {
namespace {

constexpr const char* kCpuTimeSamples = "jdk.CPUTimeSample";
constexpr const char* kDatadogSamples = "datadog.ExecutionSample";
constexpr const char* kExecutionSamples = "jdk.ExecutionSample";
constexpr const char* kAllocationSamples = "jdk.ObjectAllocationSample";
constexpr const char* kTlabSamples =
    "jdk.ObjectAllocationInNewTLAB,jdk.ObjectAllocationOutsideTLAB";

// async-profiler's jdk.ExecutionSample events in the state that marks its samples of CPU time.
constexpr const char* kMarkedSamples = "STATE_DEFAULT";

// A native function may have neither a class nor parameters, which makes its name ".pow()".
std::string site_name(const std::string& method) {
  const bool is_bare = method.starts_with('.') && method.ends_with("()");
  return is_bare ? method.substr(1, method.size() - 3) : method;
}

void add_to_site(Site& site, const Stretch& more) {
  Stretch& total = site.total;
  total.from = total.count == 0 ? more.from : std::min(total.from, more.from);
  total.to = std::max(total.to, more.to);
  total.amount += more.amount;
  total.count += more.count;
}

}  // namespace

// A sample without a weight counts as 1. The site of a CPU sample is its innermost frame, and the
// site of an allocation is its innermost frame outside the JDK.
void SampleMeasurer::ask_about(Questions& questions, const Sources& sources,
                               const std::string& events, const std::string& weight) {
  const std::string amount = weight.empty() ? "count" : fmt::format("sum({})", weight);
  const bool allocates = events == kAllocationSamples || events == kTlabSamples;
  questions.ask(groups(sources, "startTime, count, amount=" + amount, grain_),
                [this, events](const Row& row) {
                  const std::int64_t start = row.nanos("startTime");
                  runs_[row.run()].by_events[events].over_time.push_back(
                      {start, start + grain_, row.number("amount"), row.number("count")});
                });
  questions.ask(
      groups(sources,
             fmt::format("site={}, count, amount={}, from=min(startTime), to=max(startTime)",
                         allocates ? "appFrame" : "topFrame", amount)),
      [this, events](const Row& row) {
        add_to_site(
            runs_[row.run()].by_events[events].sites[site_name(row.name("site"))],
            {row.nanos("from"), row.nanos("to"), row.number("amount"), row.number("count")});
      });
}

void SampleMeasurer::ask(Questions& questions) {
  ask_about(questions, events_of(kCpuTimeSamples), kCpuTimeSamples, "samplingPeriod");
  ask_about(questions, events_of(kDatadogSamples), kDatadogSamples, "weight");
  ask_about(questions, events_with(kExecutionSamples, "state", kMarkedSamples), kMarkedSamples, "");
  ask_about(questions, events_with(kExecutionSamples, "state", "STATE_RUNNABLE"), kExecutionSamples,
            "");
  ask_about(questions, events_of(kAllocationSamples), kAllocationSamples, "weight");
  // An object that needed a new TLAB stands for the whole TLAB, if its size is known.
  const auto in_new_tlab = [](const query::Range& size) {
    return events_of("jdk.ObjectAllocationInNewTLAB", {size});
  };
  ask_about(questions, in_new_tlab({"tlabSize", 1}), kTlabSamples, "tlabSize");
  ask_about(questions,
            in_new_tlab({"tlabSize", 0, 0}) + events_of("jdk.ObjectAllocationOutsideTLAB"),
            kTlabSamples, "allocationSize");

  questions.ask(unfiltered(groups(events_of(kAllocationSamples),
                                  "thread=eventThread.osThreadId, first=min(startTime)")),
                [this](const Row& row) {
                  runs_[row.run()].first_allocation[row["thread"].bits] = row.nanos("first");
                });
  constexpr std::size_t kHeavySamples = 10'000;
  questions.ask(
      highest(events_of(kAllocationSamples, {{"weight", (1 << 20) + 1}}),
              "weight, startTime, thread=eventThread.osThreadId, appFrame", kHeavySamples),
      [this](const Row& row) {
        OfRun& run = runs_[row.run()];
        const std::int64_t time = row.nanos("startTime");
        run.heavy.push_back({time, row.number("weight"), row.name("appFrame"),
                             run.first_allocation[row["thread"].bits] == time});
      });
}

// A thread's first sample has all the bytes since the thread began, even from before the recording.
// As in a profile, it is left out if it is over 1 MiB and more than twice the largest later sample.
void SampleMeasurer::leave_out_earlier_allocation(OfRun& measured) const {
  const auto later = std::ranges::find(measured.heavy, false, &HeavySample::is_first_of_thread);
  const double most = later == measured.heavy.end() ? 0 : 2 * later->bytes;
  for (const HeavySample& sample : measured.heavy) {
    if (sample.bytes <= most) break;
    Samples& samples = measured.by_events[kAllocationSamples];
    const std::int64_t start = sample.time - sample.time % grain_;
    samples.over_time.push_back({start, start + grain_, -sample.bytes, -1});
    add_to_site(samples.sites[sample.site], {sample.time, sample.time, -sample.bytes, -1});
  }
}

void SampleMeasurer::finish(std::vector<Run>& runs) {
  for (std::size_t i = 0; i < runs.size(); ++i) {
    OfRun& measured = runs_[i];
    const auto take_first = [&](std::initializer_list<const char*> kinds,
                                std::vector<Stretch>& over_time, Sites& sites) -> std::string {
      for (const char* events : kinds) {
        const auto found = measured.by_events.find(events);
        if (found == measured.by_events.end()) continue;
        over_time = std::move(found->second.over_time);
        sites = std::move(found->second.sites);
        return events;
      }
      return "";
    };
    Run& run = runs[i];
    leave_out_earlier_allocation(measured);
    run.cpu_events =
        take_first({kCpuTimeSamples, kDatadogSamples, kMarkedSamples, kExecutionSamples},
                   run.cpu_samples, run.cpu_sites);
    if (run.cpu_events == kMarkedSamples) run.cpu_events = kExecutionSamples;
    run.allocation_events =
        take_first({kAllocationSamples, kTlabSamples}, run.allocated, run.allocation_sites);
  }
}

}  // namespace jfr::detail::report

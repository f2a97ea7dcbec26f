#include <fmt/format.h>

#include <algorithm>
#include <cstdlib>
#include <functional>
#include <map>

#include "print/shell_text.hpp"
#include "report/commands.hpp"
#include "report/overview.hpp"
#include "report/wording.hpp"

namespace jfr::detail::report {
namespace {

std::string with_commas(const Words& parts) { return fmt::format("{}", fmt::join(parts, ", ")); }

std::string span_text(const Scope& scope) {
  const std::int32_t offset = scope.utc_offset_seconds;
  const std::string first_day = date_text(scope.from, offset);
  const std::string last_day = date_text(scope.to, offset);
  const std::int64_t minutes = std::abs(std::int64_t{offset}) / 60;
  const std::string zone = offset == 0 ? ""
                                       : fmt::format("{}{:02}:{:02}", offset < 0 ? '-' : '+',
                                                     minutes / 60, minutes % 60);
  return fmt::format("{}, from {} {} to {}{} UTC{}", duration_text(scope.to - scope.from),
                     first_day, clock_text(scope.from, offset),
                     last_day == first_day ? "" : last_day + " ", clock_text(scope.to, offset),
                     zone);
}

std::string process_text(const Run& run) {
  const Configuration& known = run.configuration;
  Words parts;
  if (known.pid > 0) parts.push_back(fmt::format("pid {}", known.pid));
  if (known.started > 0 && known.started < run.from)
    parts.push_back(fmt::format("started {} earlier", duration_text(run.from - known.started)));
  if (run.start_up_end > run.from)
    parts.push_back(fmt::format("the first {} count as start-up",
                                duration_text(std::min(run.start_up_end, run.to) - run.from)));
  return with_commas(parts);
}

std::string limits_text(const Run& run) {
  const Configuration& known = run.configuration;
  Words machine;
  if (known.processors > 0) machine.push_back(counted(known.processors, "CPU"));
  if (known.memory > 0) machine.push_back(bytes_text(known.memory) + " of memory");
  Words container;
  if (known.container_processors > 0) container.push_back(cpus_text(known.container_processors));
  if (known.container_memory > 0) container.push_back(bytes_text(known.container_memory));
  if (!container.empty()) machine.push_back("in a container that allows " + listed(container));
  return with_commas(machine);
}

std::string max_heap_text(const Run& run) {
  return run.configuration.max_heap > 0 ? "at most " + bytes_text(run.configuration.max_heap) : "";
}

std::string heap_use_text(const Run& run) {
  if (run.heap.empty()) return "";
  return bytes_text(run.heap_after_last_collection) + " in use after the last collection";
}

std::string collector_text(const Run& run) {
  Words names;
  for (const std::string& name :
       {run.configuration.young_collector, run.configuration.old_collector}) {
    if (!name.empty() && name != "N/A") names.push_back(name);
  }
  return listed(names);
}

std::string pauses_text(const Run& run) {
  if (run.gc_pauses.empty() || run.from == run.to) return "";
  const Stretch all = in_buckets(run.gc_pauses, run.from, run.to, kLatestTime).front();
  return fmt::format("{} took {} ({} of the time)", counted(all.count, "pause"),
                     duration_text(all.amount), percent_text(all.per_nanosecond()));
}

std::string losses_text(const Run& run) {
  Words parts = run.losses;
  if (run.unfinished) parts.emplace_back("whatever followed the last flush of an unfinished chunk");
  return with_commas(parts);
}

using Describe = std::string (*)(const Run&);

// The commonest answers among several runs, each with the number of runs that give it.
std::string among_runs(const std::vector<const Run*>& runs, Describe describe) {
  constexpr std::size_t kMostAnswers = 3;
  std::map<std::string, std::size_t> counts;
  for (const Run* run : runs) ++counts[describe(*run)];
  if (counts.size() == 1) return counts.begin()->first;
  counts.erase("");
  std::multimap<std::size_t, std::string, std::greater<>> by_count;
  for (const auto& [text, count] : counts) by_count.emplace(count, text);
  Words parts;
  for (const auto& [count, text] : by_count) {
    if (parts.size() == kMostAnswers) {
      parts.push_back(fmt::format("and {} more", counts.size() - kMostAnswers));
      break;
    }
    parts.push_back(fmt::format("{} ({})", text, counted(static_cast<double>(count), "run")));
  }
  return fmt::format("{}", fmt::join(parts, "; "));
}

}  // namespace

std::vector<Fact> make_facts(const Scope& scope, const Measurements& measurements,
                             const Filter& given, bool damaged) {
  std::vector<const Run*> runs;
  for (const Run& run : measurements.runs) {
    if (run.is_covered()) runs.push_back(&run);
  }
  std::vector<Fact> facts;
  const auto add = [&](const char* label, Words parts, const char* otherwise) {
    std::erase(parts, "");
    if (!parts.empty())
      facts.push_back({label, fmt::format("{}", fmt::join(parts, "; "))});
    else if (otherwise != nullptr)
      facts.push_back({label, otherwise});
  };
  const auto if_single = [&](Describe describe) {
    return runs.size() == 1 ? describe(*runs[0]) : "";
  };
  constexpr const char* kUnknown = "not recorded";
  add("Span", {span_text(scope), runs.size() > 1 ? fmt::format("{} runs", runs.size()) : ""},
      nullptr);
  add("Filters", {print::filter_text(given)}, nullptr);
  add("JVM",
      {among_runs(runs, [](const Run& run) { return run.configuration.jvm; }),
       if_single(process_text)},
      kUnknown);
  add("Limits", {among_runs(runs, limits_text)}, kUnknown);
  add("Heap", {among_runs(runs, max_heap_text), if_single(heap_use_text)}, kUnknown);
  add("Collector", {among_runs(runs, collector_text), if_single(pauses_text)}, kUnknown);
  add("Losses",
      {among_runs(runs, losses_text), damaged ? "parts of the input that could not be read" : ""},
      "none");
  return facts;
}

}  // namespace jfr::detail::report

// The rules "gc-pause", "gc-overhead", "safepoint" and "allocation-stall".
#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "report/findings.hpp"
#include "report/wording.hpp"

namespace jfr::detail::report {
namespace {

using Pauses = std::vector<const LongEvent*>;

Pauses all_of(const std::vector<LongEvent>& events) {
  Pauses pauses;
  for (const LongEvent& event : events) pauses.push_back(&event);
  return pauses;
}

// One finding stands for all the pauses of a kind, and has the time of the worst. That is the
// longest, unless it was during start-up and a later one is a problem too.
const LongEvent& worst_of(const Pauses& longest_first, const Run& run) {
  const auto later = std::ranges::find_if(longest_first, [&](const LongEvent* pause) {
    return pause->to > run.start_up_end && pause->length() >= kLongPause;
  });
  return later != longest_first.end() ? **later : *longest_first.front();
}

Draft pause_draft(RuleId rule, const LongEvent& worst, std::string message, Words command) {
  return {.rule = rule,
          .is_problem = worst.length() >= kLongPause,
          .from = worst.from,
          .to = worst.to,
          .size = static_cast<double>(worst.length()),
          .message = std::move(message),
          .suggestion = {std::move(command), Suggestion::Events::of_report}};
}

std::string how_often(const Pauses& pauses, std::string_view noun, const Examination& examination) {
  double total = 0;
  for (const LongEvent* pause : pauses) total += static_cast<double>(pause->length());
  return examination.in_all(pauses.size(), noun, kLongPauseNote, total);
}

Words longest_events(std::string type, std::string columns, std::string order = "duration") {
  return {"view",   std::move(type),  "--show", std::move(columns),
          "--sort", std::move(order), "-n",     "10"};
}

void find_long_gc_pauses(Examination& examination) {
  const Pauses pauses = all_of(examination.run.long_gc_pauses);
  if (pauses.empty()) return;
  const LongEvent& worst = worst_of(pauses, examination.run);
  Draft draft = pause_draft(RuleId::gc_pause, worst,
                            fmt::format("The garbage collector stopped all threads for {}.",
                                        duration_text(worst.length())),
                            longest_events("GCPhasePause", "startTime,duration,gcId,name"));
  draft.questions = {unfiltered(
      groups(events_of("jdk.GarbageCollection", {{"gcId", worst.id, worst.id}}), "name, cause"))};
  draft.complete = [others = how_often(pauses, "pause", examination)](
                       Draft& it, const Draft::Answers& answers) {
    if (!answers[0].empty()) {
      it.message += fmt::format(" The collection was {}, and its cause was \"{}\".",
                                answers[0][0].name("name"), answers[0][0].name("cause"));
      it.suggestion.words =
          longest_events("GarbageCollection", "startTime,longestPause,name,cause", "longestPause");
    }
    it.message += others;
  };
  examination.drafts.push_back(std::move(draft));
}

void find_frequent_gc_pauses(Examination& examination) {
  const auto graded = graded_episodes(
      examination.in_steps(examination.run.gc_pauses), kPausedShare, kPausedShareNote,
      &Stretch::per_nanosecond, [](const Stretch& episode) {
        return episode.length() >= kFrequentPausesLength && episode.count >= kFrequentPauses;
      });
  for (const auto& [episode, is_problem] : graded) {
    Draft draft{RuleId::gc_overhead, is_problem, episode.from, episode.to, episode.amount};
    draft.message = fmt::format("{} stopped all threads for {}, which is {} of that time.",
                                counted(episode.count, "GC pause"), duration_text(episode.amount),
                                percent_text(episode.per_nanosecond()));
    draft.suggestion = {
        {"view", "GarbageCollection", "--by", "name,cause", "--show", "count,sum(sumOfPauses)"}};
    draft.questions = {sorted_by(
        "total", groups(events_of("jdk.GarbageCollection", during(episode.from, episode.to)),
                        "name, cause, total=sum(sumOfPauses)"))};
    draft.complete = [](Draft& it, const Draft::Answers& answers) {
      if (answers[0].empty()) return;
      it.message += fmt::format(" The largest part was {} with the cause \"{}\".",
                                answers[0][0].name("name"), answers[0][0].name("cause"));
    };
    examination.drafts.push_back(std::move(draft));
  }
}

// A collection's pause is also an operation at a safepoint, and must not be reported twice.
void find_long_safepoints(Examination& examination) {
  const Run& run = examination.run;
  std::map<std::int64_t, std::int64_t> gc_pauses;  // the length, by the middle
  for (const LongEvent& pause : run.long_gc_pauses)
    gc_pauses[pause.from + pause.length() / 2] = pause.length();
  Pauses arrivals;
  Pauses operations;
  for (const LongEvent& event : run.long_safepoints) {
    const auto inside = gc_pauses.lower_bound(event.from);
    const bool collects = inside != gc_pauses.end() && inside->first <= event.to;
    if (event.type == "jdk.SafepointBegin")
      arrivals.push_back(&event);
    else if (!collects || event.length() - inside->second >= kLongPauseNote)
      operations.push_back(&event);
  }
  if (!arrivals.empty()) {
    const LongEvent& worst = worst_of(arrivals, run);
    examination.drafts.push_back(pause_draft(
        RuleId::safepoint, worst,
        fmt::format("The JVM took {} to bring all threads to a safepoint, while those that had "
                    "reached it stood still. A thread was in a long loop or copy, or got no CPU.{}",
                    duration_text(worst.length()), how_often(arrivals, "safepoint", examination)),
        longest_events("SafepointBegin", "startTime,duration,totalThreadCount")));
  }
  if (!operations.empty()) {
    const LongEvent& worst = worst_of(operations, run);
    examination.drafts.push_back(
        pause_draft(RuleId::safepoint, worst,
                    fmt::format("The JVM's operation {} stopped all threads for {}.{}",
                                name_text(worst.subject), duration_text(worst.length()),
                                how_often(operations, "operation", examination)),
                    longest_events("ExecuteVMOperation", "startTime,duration,operation,caller")));
  }
}

void find_allocation_stalls(Examination& examination) {
  const Pauses stalls = all_of(examination.run.long_allocation_stalls);
  if (stalls.empty()) return;
  const LongEvent& worst = worst_of(stalls, examination.run);
  examination.drafts.push_back(
      pause_draft(RuleId::allocation_stall, worst,
                  fmt::format("The thread \"{}\" waited {} for the collector to free memory{}.{}",
                              worst.thread, duration_text(worst.length()), in_place(worst.place),
                              how_often(stalls, "wait", examination)),
                  longest_events("ZAllocationStall", "startTime,duration,eventThread,appFrame")));
}

}  // namespace

void apply_pause_rules(Examination& examination) {
  find_long_gc_pauses(examination);
  find_frequent_gc_pauses(examination);
  find_long_safepoints(examination);
  find_allocation_stalls(examination);
}

}  // namespace jfr::detail::report

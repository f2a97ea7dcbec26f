// The rules "slow-io" and "pinned-threads".
#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <utility>

#include "report/findings.hpp"
#include "report/wording.hpp"

namespace jfr::detail::report {
namespace {

// The slow operations of one type on one file or peer.
struct SlowTarget {
  const LongEvent* worst = nullptr;
  bool is_problem = false;
  bool listens = false;
  std::size_t count = 0;
  double total = 0;
};

// Standard input and the pipes of child processes, which have no path, wait for a writer. A socket
// that no method of the program reads is one of the JDK's servers, such as that of JMX.
bool waits_for_input(const LongEvent& event) {
  if (event.type == "jdk.SocketRead") return event.is_of_the_jdk;
  return event.type == "jdk.FileRead" &&
         (event.subject.empty() || event.subject.starts_with("/dev/"));
}

Draft slow_io_draft(const SlowTarget& target, const Examination& examination) {
  static const std::map<std::string, const char*> verbs = {{"jdk.SocketRead", "read from"},
                                                           {"jdk.SocketWrite", "write to"},
                                                           {"jdk.FileRead", "read"},
                                                           {"jdk.FileWrite", "write"},
                                                           {"jdk.FileForce", "force"}};
  const LongEvent& worst = *target.worst;
  Draft draft{RuleId::slow_io, target.is_problem, worst.from, worst.to,
              static_cast<double>(worst.length())};
  draft.message = fmt::format("The thread \"{}\" took {} to {} {}{}.", worst.thread,
                              duration_text(worst.length()), verbs.at(worst.type),
                              worst.subject.empty() ? "a stream" : name_text(worst.subject),
                              in_place(worst.place));
  draft.message += examination.in_all(target.count, "such call", kSlowIoNote, target.total);
  if (target.listens)
    draft.message +=
        " The thread spends most of its time so, and may only be listening for messages.";
  const std::string subject = worst.type.starts_with("jdk.File") ? "path" : "address,port";
  draft.suggestion = {{"view", worst.type.substr(worst.type.find('.') + 1), "--show",
                       fmt::format("startTime,duration,eventThread,{},appFrame", subject), "--sort",
                       "duration", "-n", "10"}};
  return draft;
}

void find_slow_io(Examination& examination) {
  const Run& run = examination.run;
  // The time that each thread spent reading each file or peer.
  std::map<std::pair<std::string_view, std::string_view>, double> reading_time;
  for (const LongEvent& event : run.long_io) {
    if (event.type.ends_with("Read"))
      reading_time[{event.thread_id, event.subject}] += static_cast<double>(event.length());
  }
  std::map<std::pair<std::string_view, std::string_view>, SlowTarget> targets;
  for (const LongEvent& event : run.long_io) {
    if (waits_for_input(event)) continue;
    // The filter's times may be little longer than one slow read, so the share is taken of the
    // whole run.
    const bool listens =
        event.type.ends_with("Read") && reading_time[{event.thread_id, event.subject}] >=
                                            kListeningShare * static_cast<double>(run.whole_length);
    const bool is_problem = event.length() >= kSlowIo && !listens && event.to > run.start_up_end;
    SlowTarget& target = targets[{event.type, event.subject}];
    if (target.worst == nullptr || (is_problem && !target.is_problem)) {
      target.worst = &event;
      target.is_problem = is_problem;
      target.listens = listens;
    }
    ++target.count;
    target.total += static_cast<double>(event.length());
  }
  for (const auto& [key, target] : targets)
    examination.drafts.push_back(slow_io_draft(target, examination));
}

void find_pinned_threads(Examination& examination) {
  const Run& run = examination.run;
  for (const auto& [place, site] : run.pinned_sites) {
    const Stretch& all = site.total;
    if (all.amount < kPinnedTotalNote) continue;
    const bool is_problem = site.longest >= kLongPinning ||
                            all.amount >= kPinnedShare * static_cast<double>(run.whole_length);
    Draft draft{RuleId::pinned_threads, is_problem, all.from, all.to, all.amount};
    draft.message = fmt::format(
        "Virtual threads blocked for {}{} while pinned, so their carrier threads could run nothing "
        "else.",
        duration_text(all.amount), in_place(place));
    if (all.count > 1) {
      draft.message += fmt::format(" That happened {}, and the longest took {}.",
                                   counted(all.count, "time"), duration_text(site.longest));
    }
    draft.suggestion = {{"top", "--events", "VirtualThreadPinned", "--sort", "total"}};
    draft.questions = {
        sorted_by("total", groups(events_of("jdk.VirtualThreadPinned", during(all.from, all.to)),
                                  "appFrame, pinnedReason, total=sum(duration)"))};
    draft.complete = [method = place](Draft& it, const Draft::Answers& answers) {
      const auto most = std::ranges::find(answers[0], method,
                                          [](const Row& row) { return row.name("appFrame"); });
      if (most != answers[0].end() && most->has("pinnedReason"))
        it.message += fmt::format(" The JVM's reason is \"{}\".", most->name("pinnedReason"));
    };
    examination.drafts.push_back(std::move(draft));
  }
}

}  // namespace

void apply_wait_rules(Examination& examination) {
  find_slow_io(examination);
  find_pinned_threads(examination);
}

}  // namespace jfr::detail::report

// The rules "stall" and "lock-contention".
#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <set>
#include <tuple>

#include "report/findings.hpp"
#include "report/wording.hpp"

namespace jfr::detail::report {
namespace {

constexpr std::string_view kMonitorEnter = "jdk.JavaMonitorEnter";

// Long waits for one lock that overlap in time.
struct Stall {
  const LongEvent* longest = nullptr;
  Stretch all = {};
  std::set<std::string> threads = {};
};

std::string lock_text(const std::string& lock_class) {
  return lock_class.empty() ? "unknown class" : "class " + name_text(lock_class);
}

std::vector<Stall> find_stalls(const std::vector<LongEvent>& waits) {
  // A monitor keeps its address while threads wait for it. A collection may move any other lock.
  const auto lock_of = [](const LongEvent* wait) {
    return std::tuple(std::string_view(wait->subject), wait->type == kMonitorEnter ? wait->id : 0);
  };
  std::vector<const LongEvent*> ordered;
  ordered.reserve(waits.size());
  for (const LongEvent& wait : waits) ordered.push_back(&wait);
  std::ranges::sort(ordered, {}, [&](const LongEvent* wait) {
    return std::tuple(lock_of(wait), wait->from, wait);
  });
  std::vector<Stall> stalls;
  for (const LongEvent* wait : ordered) {
    if (stalls.empty() || lock_of(stalls.back().longest) != lock_of(wait) ||
        stalls.back().all.to < wait->from)
      stalls.push_back({wait, {wait->from, wait->to}});
    Stall& stall = stalls.back();
    if (wait->length() > stall.longest->length()) stall.longest = wait;
    stall.all.to = std::max(stall.all.to, wait->to);
    stall.all.amount += static_cast<double>(wait->length());
    stall.threads.insert(wait->thread_id);
  }
  return stalls;
}

// The questions that find a monitor's holder and what it did, in the order that name_holder()
// takes. The holder need not pass the report's filter.
std::vector<query::Query> holder_questions(const LongEvent& wait) {
  constexpr std::size_t kMostRows = 20'000;
  const Sources acquisitions = events_of(
      kMonitorEnter,
      {{"address", wait.id, wait.id}, {std::string(query::kEndField), wait.from, wait.to}});
  std::vector<query::Range> long_enough = during(wait.from, wait.to);
  long_enough.push_back({"duration", wait.length() / 4});
  const Sources blocked = events_of(
      "jdk.ThreadSleep, jdk.ThreadPark, jdk.JavaMonitorWait, jdk.JavaMonitorEnter, jdk.SocketRead, "
      "jdk.SocketWrite, jdk.FileRead, jdk.FileWrite, jdk.FileForce",
      long_enough);
  const Sources samples = events_of(
      "jdk.ExecutionSample, jdk.NativeMethodSample, jdk.CPUTimeSample", during(wait.from, wait.to));
  return {
      unfiltered(highest(acquisitions, "@end, previousOwner", kMostRows)),
      unfiltered(highest(blocked, "duration, startTime, @type, eventThread, appFrame, topFrame",
                         kMostRows)),
      unfiltered(sorted_by(
          "count", groups(samples, "thread=@firstOf.sampledThread|eventThread, appFrame, count")))};
}

std::string activity_of(const query::Value& holder, const Stretch& held,
                        const Draft::Answers& answers) {
  static const std::map<std::string, const char*> verbs = {
      {"jdk.ThreadSleep", "slept"},
      {"jdk.ThreadPark", "was parked"},
      {"jdk.JavaMonitorWait", "was in Object.wait"},
      {"jdk.JavaMonitorEnter", "waited for another lock"},
      {"jdk.SocketRead", "read from a socket"},
      {"jdk.SocketWrite", "wrote to a socket"},
      {"jdk.FileRead", "read a file"},
      {"jdk.FileWrite", "wrote a file"},
      {"jdk.FileForce", "forced a file to disk"}};
  for (const Row& row : answers[1]) {
    const std::int64_t start = row.nanos("startTime");
    const std::int64_t end = start + row.nanos("duration");
    // An event that outlasts the hold was not made while holding the lock.
    if (!row["eventThread"].same_as(holder) || end > held.to || end - held.from < held.length() / 4)
      continue;
    return fmt::format(", which {} for {}{}", verbs.at(type_in(row)), duration_text(end - start),
                       in_place(place_in(row)));
  }
  for (const Row& row : answers[2]) {
    if (row["thread"].same_as(holder) && row.has("appFrame"))
      return fmt::format(", which has {} in {}", counted(row.number("count"), "sample"),
                         row.name("appFrame"));
  }
  return "";
}

// A waiter names the thread that released the monitor just before it got it, so most waiters name
// each other. The holder is named by the one that ends the longest time in which none got it.
void name_holder(Draft& draft, const Draft::Answers& answers, const LongEvent& wait) {
  const std::vector<Row>& latest_first = answers[0];
  const Row* first_waiter = nullptr;
  Stretch held;
  for (std::size_t i = 0; i < latest_first.size(); ++i) {
    const bool is_earliest = i + 1 == latest_first.size();
    if (is_earliest && latest_first[i].is_from_cut_list()) break;
    const Stretch gap{is_earliest ? wait.from : latest_first[i + 1].nanos("@end"),
                      latest_first[i].nanos("@end")};
    if (gap.length() <= held.length()) continue;
    held = gap;
    first_waiter = &latest_first[i];
  }
  if (first_waiter == nullptr) return;
  if (held.length() < wait.length() / 2) {
    draft.message += fmt::format(
        " No one thread held it for most of that wait: other waiters got it {} meanwhile.",
        counted(static_cast<double>(latest_first.size() - 1), "time"));
  } else if (first_waiter->has("previousOwner")) {
    draft.message +=
        fmt::format(" The holder was the thread \"{}\"{}.", first_waiter->name("previousOwner"),
                    activity_of((*first_waiter)["previousOwner"], held, answers));
  } else {
    draft.message += " The recording does not name the holder.";
  }
}

Draft stall_draft(const Stall& stall, const Examination& examination) {
  const LongEvent& wait = *stall.longest;
  const std::string lock = lock_text(wait.subject);
  Draft draft{RuleId::stall, true, stall.all.from, stall.all.to,
              static_cast<double>(wait.length())};
  draft.message = fmt::format("The thread \"{}\" waited {} for a lock of {}{}.", wait.thread,
                              duration_text(wait.length()), lock, in_place(wait.place));
  if (stall.threads.size() > 1) {
    draft.message += fmt::format(" In all, {} waited {} or more for it, {} together.",
                                 examination.count_of_listed(stall.threads.size(), "thread"),
                                 duration_text(kStallWait), duration_text(stall.all.amount));
  }
  if (wait.type != kMonitorEnter) {
    draft.message += " The JVM does not record who holds such a lock.";
    draft.suggestion = {{"view", "ThreadPark", "--show", "startTime,duration,eventThread,appFrame",
                         "--where",
                         fmt::format("address=={:#x}", static_cast<std::uint64_t>(wait.id))}};
    return draft;
  }
  draft.suggestion = {{"view", "JavaMonitorEnter", "--show",
                       "startTime,duration,eventThread,previousOwner,appFrame", "--where",
                       fmt::format("address=={:#x}", static_cast<std::uint64_t>(wait.id))}};
  draft.questions = holder_questions(wait);
  draft.complete = [&wait](Draft& it, const Draft::Answers& answers) {
    name_holder(it, answers, wait);
  };
  return draft;
}

Draft contention_draft(const std::string& lock_class, const Stretch& episode, bool is_problem) {
  Draft draft{RuleId::lock_contention, is_problem, episode.from, episode.to, episode.amount};
  draft.message = fmt::format("On average, {:.1f} threads were waiting for locks of {}: {} in {}.",
                              episode.per_nanosecond(), lock_text(lock_class),
                              duration_text(episode.amount), counted(episode.count, "wait"));
  draft.suggestion = {{"top", "--profile", "lock", "--by", "appFrame"}};
  std::vector<query::Range> ranges = during(episode.from, episode.to);
  ranges.push_back({"duration", 0, kStallWait - 1});
  draft.questions = {
      sorted_by("total", groups(events_with(kMonitorEnter, kLockField, lock_class, ranges) +
                                    events_with("jdk.ThreadPark", kLockField, lock_class, ranges),
                                "appFrame, total=sum(duration)"))};
  draft.complete = [](Draft& it, const Draft::Answers& answers) {
    const std::vector<Row>& places = answers[0];
    if (places.empty() || !places[0].has("appFrame") || places[0].number("total") <= 0) return;
    it.message += fmt::format(" {} of that time was in {}.",
                              percent_text(places[0].number("total") / sum_of(places, "total")),
                              places[0].name("appFrame"));
  };
  return draft;
}

}  // namespace

void apply_lock_rules(Examination& examination) {
  const Run& run = examination.run;
  for (const Stall& stall : find_stalls(run.long_lock_waits))
    examination.drafts.push_back(stall_draft(stall, examination));
  for (const auto& [lock_class, waits] : run.lock_waits) {
    const auto graded = graded_episodes(
        examination.in_steps(waits), kContendingThreads, kContendingThreadsNote,
        &Stretch::per_nanosecond,
        [](const Stretch& episode) { return episode.length() >= kContentionLength; });
    for (const auto& [episode, is_problem] : graded)
      examination.drafts.push_back(contention_draft(lock_class, episode, is_problem));
  }
}

}  // namespace jfr::detail::report

// The rules "stall" and "lock-contention".
#include <fmt/core.h>

#include <algorithm>
#include <set>
#include <tuple>

#include "report/findings.hpp"
#include "report/lock_holder.hpp"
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

Draft stall_draft(const Stall& stall, const Examination& examination, bool may_be_listed) {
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
  const std::string same_lock = fmt::format("address=={:#x}", static_cast<std::uint64_t>(wait.id));
  if (wait.type != kMonitorEnter) {
    draft.message += " The JVM does not record who holds such a lock.";
    draft.suggestion = {{"view", "ThreadPark", "--show", "startTime,duration,eventThread,appFrame",
                         "--where", same_lock}};
    return draft;
  }
  draft.suggestion = {{"view", "JavaMonitorEnter", "--show",
                       "startTime,duration,eventThread,previousOwner,appFrame", "--where",
                       same_lock}};
  if (may_be_listed) ask_for_holder(draft, wait);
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
  std::vector<Stall> stalls = find_stalls(run.long_lock_waits);
  // There may be thousands of stalls, and the questions about a holder take memory. So the stalls
  // are sorted as the report sorts them, and only those that it can list get the questions.
  std::ranges::sort(stalls, {}, [&](const Stall& stall) {
    return std::tuple(stall.all.to <= run.start_up_end, -stall.longest->length(), stall.all.from);
  });
  for (std::size_t i = 0; i < stalls.size(); ++i)
    examination.drafts.push_back(
        stall_draft(stalls[i], examination, i < rule_of(RuleId::stall).most));
  for (const auto& [lock_class, waits] : run.lock_waits) {
    // Most classes have too little waiting for any finding, and need not be cut into steps.
    double total = 0;
    for (const Stretch& wait : waits) total += wait.amount;
    if (total < kContendingThreadsNote * kContentionLength) continue;
    const auto graded = graded_episodes(
        examination.in_steps(waits), kContendingThreads, kContendingThreadsNote,
        &Stretch::per_nanosecond,
        [](const Stretch& episode) { return episode.length() >= kContentionLength; });
    for (const auto& [episode, is_problem] : graded)
      examination.drafts.push_back(contention_draft(lock_class, episode, is_problem));
  }
}

}  // namespace jfr::detail::report

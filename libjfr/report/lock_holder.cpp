#include "report/lock_holder.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "report/wording.hpp"

namespace jfr::detail::report {
namespace {

enum HolderQuestion : std::uint8_t { kAcquisitions, kBlocking, kSamples };

// In the order of HolderQuestion. The holder need not pass the report's filter.
std::vector<query::Query> holder_questions(const LongEvent& wait) {
  constexpr std::size_t kMostRows = 20'000;
  const Sources acquisitions = events_of(
      "jdk.JavaMonitorEnter",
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

std::int64_t end_in(const Row& row) { return row.nanos("startTime") + row.nanos("duration"); }

std::string blocking_text(const Row& row) {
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
  return fmt::format("{} for {}{}", verbs.at(type_in(row)), duration_text(row.nanos("duration")),
                     in_place(place_in(row)));
}

// A thread that arrives just before the release waits too briefly to be recorded. If it gets the
// monitor first, the recording names it as the previous owner. The only trace of the real holder is
// then a sleep or an I/O call that lasted through the hold and ended with it.
std::string other_suspect(const Stretch& held, const Draft::Answers& answers) {
  constexpr std::int64_t kHandOver = 50 * kMillisecond;
  const auto suspect = std::ranges::find_if(answers[kBlocking], [&](const Row& row) {
    const std::string type = type_in(row);
    return type != "jdk.ThreadPark" && !type.starts_with("jdk.JavaMonitor") &&
           row.nanos("startTime") <= held.from + kHandOver && end_in(row) <= held.to &&
           end_in(row) >= held.to - kHandOver;
  });
  if (suspect == answers[kBlocking].end()) return "";
  return fmt::format(
      " The holder was probably the thread \"{}\", which {} until just before the release.",
      suspect->name("eventThread"), blocking_text(*suspect));
}

std::string holder_text(const Row& first_waiter, const Stretch& held,
                        const Draft::Answers& answers) {
  const query::Value& holder = first_waiter["previousOwner"];
  const std::string name = first_waiter.name("previousOwner");
  // An event that outlasts the hold was not made while holding the lock.
  const auto blocked = std::ranges::find_if(answers[kBlocking], [&](const Row& row) {
    return row["eventThread"].same_as(holder) && end_in(row) <= held.to &&
           end_in(row) - held.from >= held.length() / 4;
  });
  const auto sampled = std::ranges::find_if(answers[kSamples], [&](const Row& row) {
    return row["thread"].same_as(holder) && row.has("appFrame");
  });
  const bool was_blocked = blocked != answers[kBlocking].end();
  const bool was_sampled = sampled != answers[kSamples].end();
  // A pool's thread is parked until it gets a task, so a park does not show that it held the lock.
  if (!was_sampled && (!was_blocked || type_in(*blocked) == "jdk.ThreadPark")) {
    if (const std::string suspect = other_suspect(held, answers); !suspect.empty())
      return fmt::format(
          "{} The first waiter names \"{}\", which may only have passed the lock on.", suspect,
          name);
  }
  std::string activity;
  if (was_blocked) {
    activity = ", which " + blocking_text(*blocked);
  } else if (was_sampled) {
    activity = fmt::format(", which has {} in {}", counted(sampled->number("count"), "sample"),
                           sampled->name("appFrame"));
  }
  return fmt::format(" The holder was the thread \"{}\"{}.", name, activity);
}

// A waiter's previousOwner is the thread that released the monitor to it, which is usually another
// waiter. This finds the longest gap between two acquisitions, and takes the holder from the waiter
// whose acquisition ends that gap.
void name_holder(Draft& draft, const Draft::Answers& answers, const LongEvent& wait) {
  const std::vector<Row>& latest_first = answers[kAcquisitions];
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
    draft.message += holder_text(*first_waiter, held, answers);
  } else {
    draft.message += " The recording does not name the holder.";
  }
}

}  // namespace

void ask_for_holder(Draft& draft, const LongEvent& wait) {
  draft.questions = holder_questions(wait);
  draft.complete = [&wait](Draft& it, const Draft::Answers& answers) {
    name_holder(it, answers, wait);
  };
}

}  // namespace jfr::detail::report

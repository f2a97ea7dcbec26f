#include "report/rules.hpp"

#include <fmt/core.h>

#include "report/wording.hpp"

namespace jfr::detail::report {
namespace {

std::string round_time(std::int64_t nanos) {
  return nanos % kSecond == 0 ? fmt::format("{} s", nanos / kSecond)
                              : fmt::format("{} ms", nanos / kMillisecond);
}

std::string round_size(double bytes) { return count_text(bytes / kMegabyte) + " MB"; }

std::vector<Rule> make_rules() {
  const std::string shorter_pause = fmt::format("The same for {}", round_time(kLongPauseNote));
  return {
      {"heap-full", "Full heap", 1, 3,
       fmt::format("{} of the heap's limit stays in use through the last two old collections",
                   percent_text(kFullHeapShare)),
       ""},
      {"stall", "Stall", 2, 5, fmt::format("A thread waits {} for a lock", round_time(kStallWait)),
       ""},
      {"gc-pause", "Long GC pause", 2, 3, fmt::format("A pause takes {}", round_time(kLongPause)),
       shorter_pause},
      {"safepoint", "Long safepoint", 2, 3,
       fmt::format("Stopping all threads, or an operation other than a collection while they are "
                   "stopped, takes {}",
                   round_time(kLongPause)),
       shorter_pause},
      {"allocation-stall", "Allocation stall", 2, 3,
       fmt::format("A thread waits {} for ZGC to free memory", round_time(kLongPause)),
       shorter_pause},
      {"slow-io", "Slow I/O", 2, 3,
       fmt::format("A read, write or force of a file or a socket takes {}", round_time(kSlowIo)),
       fmt::format(
           "The same for {}; or reads in which their thread spends {} of the run, as a listener "
           "does",
           round_time(kSlowIoNote), percent_text(kListeningShare))},
      {"gc-overhead", "Frequent GC pauses", 3, 3,
       fmt::format("{} or more pauses take {} of the time for {}", kFrequentPauses,
                   percent_text(kPausedShare), round_time(kFrequentPausesLength)),
       fmt::format("The same for {} of the time", percent_text(kPausedShareNote))},
      {"heap-growth", "Growing heap", 4, 3,
       fmt::format("After start-up, what collections leave grows steadily by {} and by {}. Two old "
                   "collections fail to free it, and the growth is {} of the heap's limit",
                   round_size(kHeapGrowthBytes), percent_text(kHeapGrowthOfStart),
                   percent_text(kHeapGrowthOfLimit)),
       "The same with only one of the last two conditions"},
      {"cpu-throttling", "Container throttling", 5, 3,
       fmt::format("The container is throttled in {} of its periods, and in at least {}",
                   percent_text(kThrottledShare), kThrottledPeriods),
       fmt::format("The same for {}", percent_text(kThrottledShareNote))},
      {"lock-contention", "Lock contention", 6, 3,
       fmt::format("On average, {} threads wait for locks of one class for {}, apart from stalls",
                   kContendingThreads, round_time(kContentionLength)),
       fmt::format("The same for {} threads", kContendingThreadsNote)},
      {"pinned-threads", "Pinned virtual threads", 7, 3,
       fmt::format(
           "A virtual thread blocks for {} while it is pinned, or those of one method for {} of "
           "the run",
           round_time(kLongPinning), percent_text(kPinnedShare)),
       fmt::format("Those of one method block for {} in all", round_time(kPinnedTotalNote))},
      {"exception-storm", "Exception storm", 8, 3,
       fmt::format("{} exceptions are created, at {} a second", count_text(kStormExceptions),
                   count_text(kStormRate)),
       fmt::format("The same for {} exceptions", count_text(kStormExceptionsNote))},
      {"cpu-saturation", "Saturated CPUs", 9, 2, "",
       fmt::format("The JVM uses {} of the CPUs for {}", percent_text(kBusyCpuShare),
                   round_time(kBusyCpuLength))},
      {"busy-machine", "Busy machine", 10, 1, "",
       fmt::format("The machine's CPUs are {} busy for {}, and other processes use {} of them",
                   percent_text(kBusyCpuShare), round_time(kBusyCpuLength),
                   percent_text(kOtherProcessesShare))},
      {"cpu-hot-spot", "CPU hot spot", 11, 3, "",
       fmt::format("One method is the innermost frame in {} of the CPU samples, and in {} of them",
                   percent_text(kHotSpotShare), kHotSpotSamples)},
      {"allocation-hot-spot", "Allocation hot spot", 12, 3, "",
       fmt::format("One method outside the JDK causes {} of the allocation, and {} at {} a second",
                   percent_text(kHotSpotShare), round_size(kHotSpotBytes),
                   round_size(kHotSpotBytesPerSecond))},
      {"lost-events", "Lost events", 13, 3, "",
       "The producer says that it dropped events or samples"},
      {"events-off", "Events that are off", 14, 1, "",
       "Events that other rules need were not recorded"},
  };
}

}  // namespace

const std::vector<Rule>& rules() {
  static const std::vector<Rule> all = make_rules();
  return all;
}

std::string rules_manual() {
  std::string text = "| Id | A problem if | A note if | Listed |\n| --- | --- | --- | --- |\n";
  for (const Rule& rule : rules())
    text += fmt::format("| `{}` | {} | {} | {} |\n", rule.id, rule.problem, rule.note, rule.most);
  return text + fmt::format(
                    "\nA problem that ends during start-up is only a note. Start-up lasts while "
                    "the JVM loads {} classes a\nsecond, for at most {}. Without "
                    "`jdk.ClassLoadingStatistics`, it is the JVM's first {}.\n",
                    kStartUpClassRate, round_time(kLongestStartUp), round_time(kUsualStartUp));
}

}  // namespace jfr::detail::report

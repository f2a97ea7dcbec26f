// The rules of the report and their thresholds. The table in docs/report.md is made from these.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "report/stretches.hpp"

namespace jfr::detail::report {

inline constexpr double kMegabyte = 1 << 20;

inline constexpr std::int64_t kStallWait = kSecond;
inline constexpr double kContendingThreads = 2;
inline constexpr double kContendingThreadsNote = 0.5;
inline constexpr std::int64_t kContentionLength = 2 * kSecond;
inline constexpr std::int64_t kLongPause = 500 * kMillisecond;
inline constexpr std::int64_t kLongPauseNote = 100 * kMillisecond;
inline constexpr double kPausedShare = 0.25;
inline constexpr double kPausedShareNote = 0.1;
inline constexpr std::int64_t kFrequentPausesLength = 2 * kSecond;
inline constexpr double kFrequentPauses = 5;
inline constexpr double kFullHeapShare = 0.9;
inline constexpr double kHeapGrowthBytes = 16 * kMegabyte;
inline constexpr double kHeapGrowthOfStart = 0.25;
inline constexpr double kHeapGrowthOfLimit = 0.1;
inline constexpr std::int64_t kSlowIo = kSecond;
inline constexpr std::int64_t kSlowIoNote = 250 * kMillisecond;
/// The first ephemeral port on Linux. Other systems start at a higher one.
inline constexpr std::int64_t kFirstClientPort = 32'768;
inline constexpr double kListeningShare = 0.5;
inline constexpr std::int64_t kLongPinning = 500 * kMillisecond;
inline constexpr double kPinnedShare = 0.25;
inline constexpr std::int64_t kPinnedTotalNote = 100 * kMillisecond;
inline constexpr double kThrottledShare = 0.25;
inline constexpr double kThrottledShareNote = 0.05;
inline constexpr double kThrottledPeriods = 10;
inline constexpr double kStormRate = 1000;
inline constexpr double kStormExceptions = 10'000;
inline constexpr double kStormExceptionsNote = 2000;
inline constexpr double kBusyCpuShare = 0.9;
inline constexpr double kOtherProcessesShare = 0.5;
inline constexpr std::int64_t kBusyCpuLength = 5 * kSecond;
inline constexpr double kHotSpotShare = 0.25;
inline constexpr double kHotSpotSamples = 50;
inline constexpr double kHotSpotBytes = 256 * kMegabyte;
inline constexpr double kHotSpotBytesPerSecond = 20 * kMegabyte;

/// Start-up lasts while a JVM loads this many classes a second, but at most kLongestStartUp.
inline constexpr double kStartUpClassRate = 50;
inline constexpr std::int64_t kLongestStartUp = 300 * kSecond;
/// The length of start-up if the recording does not count the loaded classes.
inline constexpr std::int64_t kUsualStartUp = 5 * kSecond;

/// In the order of rules().
enum class RuleId : std::uint8_t {
  heap_full,
  stall,
  gc_pause,
  safepoint,
  allocation_stall,
  slow_io,
  gc_overhead,
  heap_growth,
  cpu_throttling,
  lock_contention,
  pinned_threads,
  exception_storm,
  cpu_saturation,
  busy_machine,
  cpu_hot_spot,
  allocation_hot_spot,
  lost_events,
  events_off,
};

struct Rule {
  std::string_view id;
  std::string_view title;
  /// Findings of one severity are in the order of these numbers. Rules with the same rank must give
  /// Draft::size the same unit.
  int rank = 0;
  /// The most findings that a report lists.
  std::size_t most = 0;
  /// When a finding is a problem, and when a note. An empty text means never.
  std::string problem;
  std::string note;
};

const std::vector<Rule>& rules();
inline const Rule& rule_of(RuleId id) { return rules().at(static_cast<std::size_t>(id)); }

/// The table of the rules and the definition of start-up, in Markdown.
std::string rules_manual();

}  // namespace jfr::detail::report

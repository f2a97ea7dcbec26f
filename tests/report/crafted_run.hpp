// A recording of a JVM that is made up, with the types of events.json. Times are in seconds from
// 2026-01-01T00:00:00Z.
#pragma once

#include <fmt/core.h>

#include <cmath>
#include <string>
#include <utility>
#include <vector>

#include "report/reports.hpp"

namespace test {

inline constexpr std::int64_t kMiB = 1 << 20;

inline std::int64_t in_nanos(double seconds) { return std::llround(seconds * 1e9); }

inline std::string instant_at(double seconds) {
  const std::int64_t nanos = in_nanos(seconds);
  return fmt::format("2026-01-01T00:{:02}:{:02}.{:09}Z", nanos / 60'000'000'000,
                     nanos / 1'000'000'000 % 60, nanos % 1'000'000'000);
}

inline Json thread_named(const std::string& name, int id) {
  return {{"osName", name}, {"osThreadId", id}, {"javaName", name}, {"javaThreadId", id}};
}

inline Json stack_in(const std::string& owner, const std::string& method) {
  return {
      {"frames", Json::array({{{"class", owner}, {"method", method}, {"type", "Interpreted"}}})}};
}

class CraftedRun {
 public:
  /// It lasts 100 s, and its start-up takes the first 10.
  explicit CraftedRun(int pid = 7) {
    at(0, "JVMInformation",
       {{"jvmName", "Test VM"},
        {"jvmVersion", "1.0"},
        {"jvmStartTime", instant_at(0)},
        {"pid", pid}});
    for (const auto& [time, classes] : {std::pair(0, 0), {10, 5000}, {11, 5000}, {100, 5010}})
      at(time, "ClassLoadingStatistics", {{"loadedClassCount", classes}});
    at(0, "GCHeapConfiguration", {{"maxSize", 1000 * kMiB}});
  }

  void at(double time, const std::string& type, Json values) {
    values["startTime"] = instant_at(time);
    events_ += Json{{"type", "jdk." + type}, {"values", values}}.dump() + "\n";
  }

  void during(double from, double to, const std::string& type, Json values) {
    values["duration"] = in_nanos(to) - in_nanos(from);
    at(from, type, std::move(values));
  }

  /// The thread "tN" waits for a monitor, and gets it from "tM".
  void monitor_wait(double from, double to, int waiter, int previous, int address = 16) {
    during(from, to, "JavaMonitorEnter",
           {{"eventThread", thread_named(fmt::format("t{}", waiter), waiter)},
            {"previousOwner", thread_named(fmt::format("t{}", previous), previous)},
            {"monitorClass", "shop.Stock"},
            {"stackTrace", stack_in("shop.Cart", "add")},
            {"address", address}});
  }

  void collection(double time, const std::string& name, std::int64_t megabytes_left) {
    at(time, "GarbageCollection", {{"name", name}});
    at(time + 0.01, "GCHeapSummary", {{"when", "After GC"}, {"heapUsed", megabytes_left * kMiB}});
  }

  void write(const Scratch& scratch, const std::string& file = "a.jfr") const {
    scratch.write("events.jsonl", events_);
    output_of(scratch,
              fmt::format("jfrdump encode --schema {} events.jsonl -o {}",
                          shell_word(source_path("tests/report/events.json")), shell_word(file)));
  }

  /// Each finding as "problem stall 20-22.5: message", except the note on the events that are off.
  std::vector<std::string> findings(const std::string& options = "") const {
    const Scratch scratch;
    write(scratch);
    std::vector<std::string> lines;
    for (const Json& finding : findings_of(scratch, options + " a.jfr")) {
      if (finding["id"] == "events-off") continue;
      const auto text = [&](const char* key) { return finding.at(key).get<std::string>(); };
      const auto seconds = [&](const char* key) {
        return std::stod(text(key).substr(14, 2)) * 60 + std::stod(text(key).substr(17));
      };
      lines.push_back(fmt::format("{} {} {:g}-{:g}: {}", text("severity"), text("id"),
                                  seconds("from"), seconds("to"), text("message")));
    }
    return lines;
  }

 private:
  std::string events_;
};

}  // namespace test

// What recording costs the host: an emit, a request, and a whole JVM under the agent.
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <cmath>
#include <filesystem>
#include <sstream>
#include <stdexcept>

#include <jfr/reader.hpp>
#include <jfr/recorder.hpp>

#include "bench/bench.hpp"
#include "bench_events.hpp"
#include "support/shell.hpp"

namespace bench {
namespace {

constexpr std::int64_t kEmits = 10'000'000;

template <class T>
T opened(jfr::Result<T> result) {
  if (!result) throw std::runtime_error(result.error().message);
  return *std::move(result);
}

template <class Work>
double nanos_each(std::int64_t count, Work work) {
  const auto start = std::chrono::steady_clock::now();
  work();
  return std::chrono::duration<double, std::nano>(std::chrono::steady_clock::now() - start)
             .count() /
         static_cast<double>(count);
}

const char* verdict(bool met) { return met ? "met" : "MISSED"; }

// It also removes the file.
double bytes_each(const std::string& path) {
  jfr::Recording recording = opened(jfr::Recording::open(path));
  std::int64_t count = 0;
  for ([[maybe_unused]] const jfr::Event& event : recording.events("bench.*Reading")) ++count;
  if (count != kEmits)
    throw std::runtime_error(fmt::format("{} has {} of {} events", path, count, kEmits));
  const auto size = static_cast<double>(std::filesystem::file_size(path));
  std::filesystem::remove(path);
  return size / kEmits;
}

// Unlike the JDK's, our time runs until the last event is in the file.
template <class Event, class Emit>
double time_emits(const std::string& path, Emit emit) {
  const jfr::Recorder recorder = opened(jfr::Recorder::open("filename=" + path));
  const auto type = opened(recorder.declare<Event>());
  const jfr::Producer self = opened(recorder.attach());
  return nanos_each(kEmits, [&] {
    for (std::int64_t i = 0; i < kEmits; ++i) emit(self, type, i);
    static_cast<void>(recorder.flush());
  });
}

double time_generated(const std::string& path) {
  return time_emits<measured::Reading>(path, [](const auto& self, auto type, std::int64_t i) {
    self.emit_blocking(type, {.sequence = i, .bytes = i & 0xffff, .status = 200});
  });
}

double time_with_thread(const std::string& path) {
  return time_emits<measured::ThreadReading>(path, [](const auto& self, auto type, std::int64_t i) {
    self.emit_blocking(
        type,
        {.event_thread = jfr::kThisThread, .sequence = i, .bytes = i & 0xffff, .status = 200});
  });
}

double time_from_c(const std::string& path) {
  return time_emits<measured::Reading>(path, [](const auto& self, auto type, std::int64_t i) {
    const std::array values = {jfr_int(i), jfr_int(i & 0xffff), jfr_int(200)};
    jfr_emit_blocking(self.handle(), type.id, JFR_NOW, values.data(), values.size());
  });
}

struct WayToEmit {
  const char* name;
  double (*time)(const std::string& path);
  double target;
  std::vector<double> nanos = {};
  std::vector<double> ratios = {};
  double bytes = 0;
};

bool emit_job(Workshop& workshop) {
  const std::string file = workshop.expand("{folder}/emitted.jfr");
  const std::string printed = workshop.expand("{folder}/commit.txt");
  const Command peer = workshop.command(
      fmt::format("{{jdk}}/bin/java {{source}}/tests/bench/Commit.java {} {}", kEmits, file));
  std::array ways = {WayToEmit{"of a generated event", time_generated, 3},
                     WayToEmit{"with its thread and a duration", time_with_thread, 2},
                     WayToEmit{"by jfr_emit", time_from_c, 2}};
  std::vector<double> theirs;
  double their_bytes = 0;
  for (int round = 0; round < 5; ++round) {
    run(peer, {.output = printed});
    theirs.push_back(std::stod(test::read_file(printed)));
    their_bytes = bytes_each(file);
    for (WayToEmit& way : ways) {
      way.nanos.push_back(way.time(file));
      way.ratios.push_back(theirs.back() / way.nanos.back());
      way.bytes = bytes_each(file);
    }
  }
  fmt::print("Event.commit(): {:.1f} ns and {:.1f} bytes\n", median(theirs), their_bytes);
  bool all_met = true;
  for (const WayToEmit& way : ways) {
    const bool met = median(way.ratios) >= way.target && way.bytes <= their_bytes;
    fmt::print("emit {}: {:.1f} ns and {:.1f} bytes; {:.1f}x ({:.1f}-{:.1f}); {}x {}\n", way.name,
               median(way.nanos), way.bytes, median(way.ratios), std::ranges::min(way.ratios),
               std::ranges::max(way.ratios), way.target, verdict(met));
    all_met &= met;
  }
  return all_met;
}

// With no walker, all of the time is beyond the walk. A burst fits into the queue.
bool request_job(Workshop& workshop) {
  constexpr std::int64_t kBurst = 400;
  const jfr::Recorder recorder =
      opened(jfr::Recorder::open(workshop.expand("filename={folder}/requests.jfr")));
  const jfr::Producer self = opened(recorder.attach());
  const auto time_bursts = [&](const char* options, jfr_status expected) {
    if (const jfr::Status set = recorder.configure(options); !set)
      throw std::runtime_error(set.error().message);
    std::vector<double> times(501);
    for (double& nanos : times) {
      nanos = nanos_each(kBurst, [&] {
        for (std::int64_t i = 0; i < kBurst; ++i) {
          if (self.request_stack_trace(nullptr, i) != expected)
            throw std::runtime_error("a request went wrong");
        }
      });
      static_cast<void>(recorder.flush());
    }
    return median(times);
  };
  const double disabled = time_bursts("StackTraceRequest#enabled=false", JFR_NOT_AVAILABLE);
  const double enabled =
      time_bursts("StackTraceRequest#enabled=true,StackTraceRequest#throttle=off", JFR_OK);
  const double throttled = time_bursts("StackTraceRequest#throttle=1/s", JFR_OK);
  const bool met = enabled <= 150 && recorder.lost(JFR_LOSS_QUEUE_FULL) == 0;
  fmt::print("request: {:.1f} ns beyond the walk, {:.1f} throttled, {:.1f} disabled; 150 ns {}\n",
             enabled, throttled, disabled, verdict(met));
  return met;
}

// The times of the walks that the command's walk timer prints, in microseconds and sorted.
std::vector<double> time_walks(Workshop& workshop, const std::string& line) {
  const std::string printed = workshop.expand("{folder}/walks.txt");
  run(workshop.command(line), {.output = printed});
  std::vector<double> micros;
  std::istringstream lines(test::read_file(printed));
  for (double nanos = 0; lines >> nanos;) micros.push_back(nanos / 1000);
  if (micros.size() < 100) throw std::runtime_error("too few walks were timed");
  std::ranges::sort(micros);
  return micros;
}

// The time is that of the whole request, with native frames.
bool walk_job(Workshop& workshop) {
  constexpr double kTargetMicros = 15;
  const auto javac = [](const std::string& profiler, const std::string& timer_option) {
    return "{jdk}/bin/javac -J-agentpath:" + profiler +
           " -J-agentpath:" JFR_BUILD_DIR "/tests/bench/libwalk-timer.so" + timer_option +
           " -d {folder}/classes {sources}";
  };
  const std::string agent = JFR_BUILD_DIR "/tools/agent/libjfr-agent.so";
  const std::vector<double> micros = time_walks(
      workshop, javac(agent + "=filename={folder}/walks.jfr,frames=all,stackdepth=1024,"
                              "StackTraceRequest#enabled=true,StackTraceRequest#throttle=off",
                      "=" + agent));
  const bool met = median(micros) <= kTargetMicros;
  fmt::print(
      "walk: {:.1f} us for javac's stack; {:.1f} at the 90th percentile of {} walks; 15 us {}\n",
      median(micros), micros[micros.size() * 9 / 10], micros.size(), verdict(met));

  // Its own timer never fires. Without `quiet`, it would print a greeting among the times.
  const std::string peer = javac(
      "{asprof}/lib/libasyncProfiler.so=start,quiet,event=ctimer,interval=1000s,"
      "file={folder}/walks.jfr",
      "");
  if (workshop.can_run(peer))
    fmt::print("walk: {:.1f} us for async-profiler\n", median(time_walks(workshop, peer)));
  return met;
}

// The noise is the mean distance of the runs without a profiler from their median.
bool slowdown_job(Workshop& workshop) {
  const auto javac = [](const std::string& flag) {
    return "{jdk}/bin/javac " + flag + " -d {folder}/classes {few}";
  };
  const std::string ours = "-J-agentpath:" JFR_BUILD_DIR
                           "/tools/agent/libjfr-agent.so=filename={folder}/slowdown.jfr,cpu=";
  const std::string peer =
      "-J-agentpath:{asprof}/lib/libasyncProfiler.so=start,event=cpu,file={folder}/"
      "slowdown.jfr,interval=";
  const std::array lines = {javac(""), javac(ours + "10ms"), javac(peer + "10ms"),
                            javac(ours + "1ms"), javac(peer + "1ms")};
  std::array<std::vector<double>, lines.size()> seconds;
  for (std::size_t turn = 0; turn < 7 * lines.size(); ++turn) {
    const std::size_t which =
        (turn + turn / lines.size()) % lines.size();  // each round starts with another
    seconds[which].push_back(
        workshop.can_run(lines[which]) ? run(workshop.command(lines[which])).seconds : 0);
  }
  const double plain = median(seconds[0]);
  double noise = 0;
  for (const double each : seconds[0])
    noise += 100 * std::abs(each / plain - 1) / static_cast<double>(seconds[0].size());
  const auto slowdown = [&](std::size_t which) {
    return 100 * (median(seconds[which]) / plain - 1);
  };
  fmt::print("javac alone: {:.2f} s, with a noise of {:.1f}%\n", plain, noise);
  bool met = true;
  for (const std::size_t which : {std::size_t{1}, std::size_t{3}}) {
    const bool no_worse = !workshop.can_run(peer) || slowdown(which) <= slowdown(which + 1) + noise;
    fmt::print("javac under cpu={}: {:+.1f}%; {}\n", which == 1 ? "10ms" : "1ms", slowdown(which),
               workshop.can_run(peer) ? fmt::format("async-profiler: {:+.1f}%; {}",
                                                    slowdown(which + 1), verdict(no_worse))
                                      : workshop.missing_peer(peer));
    met &= no_worse;
  }
  return met;
}

}  // namespace

std::vector<Job> recording_jobs() {
  const std::string heading = "What recording costs its host. Each figure is a median.";
  return {{"emit", heading, emit_job},
          {"request", heading, request_job},
          {"walk", heading, walk_job},
          {"slowdown", heading, slowdown_job}};
}

}  // namespace bench

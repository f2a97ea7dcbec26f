#include "report/measurements.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "profile/sample_types.hpp"
#include "query/lists.hpp"
#include "report/rules.hpp"
#include "report/samples.hpp"
#include "report/wording.hpp"

namespace jfr::detail::report {
namespace {

// Waits and pauses are grouped by the intervals of their starts and of their ends. Spreading a
// group's time from its mean start to its mean end then gives each interval exactly its part.
constexpr std::string_view kTimedColumns =
    "startTime, @end, from=avg(startTime), to=avg(@end), total=sum(duration), count";

Stretch stretch_in(const Row& row) {
  const std::int64_t from = row.nanos("from");
  return {from, std::max(from, row.nanos("to")), row.number("total"), row.number("count")};
}

// A load is the mean since the reading before, so the first reading only gives a time.
std::vector<Stretch> loads(const std::vector<Reading>& readings) {
  std::vector<Stretch> found;
  for (std::size_t i = 1; i < readings.size(); ++i) {
    Stretch& load = found.emplace_back(Stretch{readings[i - 1].time, readings[i].time});
    load.count = static_cast<double>(load.length());
    load.amount = std::clamp(readings[i].amount, 0.0, 1.0) * load.count;
  }
  return found;
}

std::int64_t end_of_start_up(std::int64_t started, const std::vector<Reading>& loaded_classes) {
  if (started == 0) return 0;
  if (loaded_classes.size() < 2) return started + kUsualStartUp;
  std::int64_t end = 0;
  for (const Stretch& loading : increases(loaded_classes)) {
    if (loading.per_second() < kStartUpClassRate) break;
    end = loading.to;
  }
  return std::min(end, started + kLongestStartUp);
}

// Whether a jdk.GarbageCollection of that name also collects the old generation.
bool collects_old_objects(std::string_view name) {
  constexpr auto kOfYoungObjects = std::to_array<std::string_view>(
      {"DefNew", "ParNew", "ParallelScavenge", "G1New", "ZGC Minor", "N/A", ""});
  return std::ranges::count(kOfYoungObjects, name) == 0;
}

class Measurer {
 public:
  explicit Measurer(const Scope& scope)
      : scope_(scope), readings_(scope.runs.size()), samples_(scope.runs.size(), scope.grain) {
    for (const RunScope& run : scope.runs) runs_.push_back({run});
  }

  Result<Measurements> run(Recording& recording) {
    ask_about_configuration();
    ask_about_losses();
    ask_about_readings();
    ask_about_waits();
    ask_about_long_events();
    samples_.ask(questions_);
    const Result<query::Catalog> catalog =
        questions_.answer(recording, scope_.filter, runs_.size());
    if (!catalog) return catalog.error();
    samples_.finish(runs_);
    for (std::size_t i = 0; i < runs_.size(); ++i) finish(runs_[i], readings_[i]);
    Measurements measurements{std::move(runs_)};
    for (const auto& [name, entry] : catalog->types()) {
      if (entry.events > 0) measurements.present.emplace(profile::modern_name(name));
    }
    return measurements;
  }

 private:
  struct Readings {
    std::vector<Reading> jvm_cpu, machine_cpu, throwables, throttling, loaded_classes, heap;
    std::vector<Stretch> throws, collections;
  };

  void ask_once(std::string_view type, std::string_view columns,
                void (*take)(const Row&, Configuration&)) {
    questions_.ask(unfiltered(groups(events_of(type), columns)),
                   [this, take](const Row& row) { take(row, runs_[row.run()].configuration); });
  }

  // The JVM's arguments are never read, since they may hold secrets.
  void ask_about_configuration() {
    ask_once("jdk.JVMInformation",
             "name=known(jvmName), version=known(jvmVersion), pid=known(pid), "
             "started=known(jvmStartTime)",
             [](const Row& row, Configuration& into) {
               const std::string name = row.name("name");
               const std::string version = row.name("version");
               into.jvm = version.starts_with(name) ? version.substr(0, version.find(" for "))
                                                    : fmt::format("{} ({})", name, version);
               into.pid = row.nanos("pid");
               into.started = row.nanos("started");
             });
    ask_once("jdk.CPUInformation", "threads=known(hwThreads)",
             [](const Row& row, Configuration& into) { into.processors = row.number("threads"); });
    ask_once("jdk.PhysicalMemory", "size=known(totalSize)",
             [](const Row& row, Configuration& into) { into.memory = row.number("size"); });
    ask_once("jdk.ContainerConfiguration",
             "quota=known(cpuQuota), period=known(cpuSlicePeriod), memory=known(memoryLimit)",
             [](const Row& row, Configuration& into) {
               if (row.number("quota") > 0 && row.number("period") > 0)
                 into.container_processors = row.number("quota") / row.number("period");
               into.container_memory =
                   static_cast<double>(std::max<std::int64_t>(row["memory"].bits, 0));
             });
    ask_once("jdk.GCHeapConfiguration", "size=known(maxSize)",
             [](const Row& row, Configuration& into) { into.max_heap = row.number("size"); });
    ask_once("jdk.GCConfiguration", "young=known(youngCollector), old=known(oldCollector)",
             [](const Row& row, Configuration& into) {
               into.young_collector = row.name("young");
               into.old_collector = row.name("old");
             });
    questions_.ask(unfiltered(groups(events_with("jdk.ActiveSetting", "name", "enabled"),
                                     "id, on=max(value)")),
                   [this](const Row& row) {
                     Run& run = runs_[row.run()];
                     run.has_settings = true;
                     if (row.name("on") == "true") run.enabled.insert(type_in(row, "id"));
                   });
  }

  void ask_about_losses() {
    constexpr auto kLosses = std::to_array<std::array<std::string_view, 3>>({
        {"jdk.DataLoss", "amount", "byte"},
        {"libjfr.EventsLost", "lostEvents", "event"},
        {"jdk.CPUTimeSamplesLost", "lostSamples", "CPU sample"},
        {"jdk.StackTraceRequestsLost", "lostRequests", "stack-trace request"},
    });
    for (const auto& [type, field, noun] : kLosses) {
      const Sources sources = events_of(type, {{"startTime", scope_.from, scope_.to}});
      const std::string columns =
          fmt::format("total=sum({}), from=min(startTime), to=max(startTime)", field);
      questions_.ask(unfiltered(groups(sources, columns)), [this, unit = noun](const Row& row) {
        const Stretch lost = stretch_in(row);
        if (lost.amount <= 0) return;
        Run& run = runs_[row.run()];
        run.loss_time.from =
            run.losses.empty() ? lost.from : std::min(run.loss_time.from, lost.from);
        run.loss_time.to = std::max(run.loss_time.to, lost.to);
        run.losses.push_back(unit == "byte" ? bytes_text(lost.amount) + " of events"
                                            : counted(lost.amount, unit));
      });
    }
  }

  query::Query readings_of(Sources sources, std::string_view columns) const {
    return groups(std::move(sources), fmt::format("startTime, time=max(startTime), {}", columns),
                  scope_.grain);
  }

  Questions::TakeRow into(std::vector<Reading> Readings::* list) {
    return [this, list](const Row& row) {
      (readings_[row.run()].*list)
          .push_back({row.nanos("time"), row.number("amount"), row.number("count")});
    };
  }

  void ask_about_readings() {
    questions_.ask(readings_of(events_of("jdk.CPULoad"),
                               "user=avg(jvmUser), system=avg(jvmSystem), all=avg(machineTotal)"),
                   [this](const Row& row) {
                     Readings& readings = readings_[row.run()];
                     const std::int64_t time = row.nanos("time");
                     readings.jvm_cpu.push_back({time, row.number("user") + row.number("system")});
                     readings.machine_cpu.push_back({time, row.number("all")});
                   });
    questions_.ask(readings_of(events_of("jdk.ExceptionStatistics"), "amount=last(throwables)"),
                   into(&Readings::throwables));
    questions_.ask(readings_of(events_of("jdk.ContainerCPUThrottling"),
                               "amount=last(cpuThrottledSlices), count=last(cpuElapsedSlices)"),
                   into(&Readings::throttling));
    questions_.ask(
        readings_of(events_with("jdk.GCHeapSummary", "when", "After GC"), "amount=min(heapUsed)"),
        into(&Readings::heap));
    questions_.ask(
        groups(events_with("jdk.GCHeapSummary", "when", "After GC"), "used=last(heapUsed)"),
        [this](const Row& row) {
          runs_[row.run()].heap_after_last_collection = row.number("used");
        });
    // Start-up may lie before the filter's times.
    questions_.ask(unfiltered(readings_of(events_of("jdk.ClassLoadingStatistics"),
                                          "amount=last(loadedClassCount)")),
                   into(&Readings::loaded_classes));
    questions_.ask(
        readings_of(events_of("jdk.JavaExceptionThrow"), "count"), [this](const Row& row) {
          const std::int64_t start = row.nanos("startTime");
          readings_[row.run()].throws.push_back({start, start + scope_.grain, row.number("count")});
        });
    questions_.ask(
        groups(events_of("jdk.GarbageCollection"),
               "startTime, name, first=min(startTime), last=max(startTime)", scope_.grain),
        [this](const Row& row) {
          if (!collects_old_objects(row["name"].text())) return;
          std::vector<std::int64_t>& times = runs_[row.run()].old_collections;
          times.push_back(row.nanos("first"));
          if (row.nanos("last") != times.back()) times.push_back(row.nanos("last"));
        });
  }

  void ask_about_waits() {
    questions_.ask(
        groups(events_of("jdk.GarbageCollection"),
               "startTime, @end, from=avg(startTime), to=avg(@end), total=sum(sumOfPauses), count",
               scope_.grain),
        [this](const Row& row) { readings_[row.run()].collections.push_back(stretch_in(row)); });
    questions_.ask(
        groups(events_of("jdk.GCPhasePause"), kTimedColumns, scope_.grain),
        [this](const Row& row) { runs_[row.run()].gc_pauses.push_back(stretch_in(row)); });
    questions_.ask(groups(lock_waits({{"duration", kStallWait}}), kTimedColumns, scope_.grain),
                   [this](const Row& row) { runs_[row.run()].stalled.push_back(stretch_in(row)); });
    questions_.ask(
        groups(lock_waits({{"duration", 0, kStallWait - 1}}),
               fmt::format("lock={}, {}", kLockField, kTimedColumns), scope_.grain),
        [this](const Row& row) {
          runs_[row.run()].lock_waits[std::string(row["lock"].text())].push_back(stretch_in(row));
        });
    questions_.ask(groups(events_of("jdk.VirtualThreadPinned"),
                          "appFrame, from=min(startTime), to=max(@end), total=sum(duration), "
                          "count, longest=max(duration)"),
                   [this](const Row& row) {
                     runs_[row.run()].pinned_sites[row.name("appFrame")] = {stretch_in(row),
                                                                            row.nanos("longest")};
                   });
  }

  void ask_for_longest(std::vector<LongEvent> Run::* list, Sources sources, std::string_view more,
                       std::string_view duration = "duration") {
    constexpr std::size_t kMostEvents = 20'000;
    const std::string columns = fmt::format(
        "duration={}, startTime, @type, eventThread, appFrame, topFrame, {}", duration, more);
    questions_.ask(highest(std::move(sources), columns, kMostEvents), [this, list](const Row& row) {
      const std::int64_t start = row.nanos("startTime");
      const query::Value& thread = row["eventThread"];
      LongEvent event{.from = start,
                      .to = std::min(start + row.nanos("duration"), kLatestTime),
                      .type = type_in(row),
                      .subject = std::string(row["subject"].text()),
                      .id = row["id"].bits,
                      .thread = row.name("eventThread"),
                      .thread_id = thread.object ? thread.object->identity : "",
                      .place = place_in(row),
                      .is_of_the_jdk = row.has("topFrame") && !row.has("appFrame")};
      if (row.has("port")) {
        event.subject =
            fmt::format("{}:{}", event.subject.empty() ? row["address"].text() : event.subject,
                        row["port"].bits);
      }
      Run& run = runs_[row.run()];
      (run.*list).push_back(std::move(event));
      run.lists_are_cut |= row.is_from_cut_list();
    });
  }

  void ask_about_long_events() {
    ask_for_longest(&Run::long_lock_waits, lock_waits({{"duration", kStallWait}}),
                    fmt::format("subject={}, id=address", kLockField));
    const query::Range pause{"duration", kLongPauseNote};
    ask_for_longest(&Run::long_gc_pauses, events_of("jdk.GCPhasePause", {pause}), "id=gcId");
    ask_for_longest(&Run::long_gc_pauses,
                    events_of("jdk.GarbageCollection", {{"longestPause", kLongPauseNote}}),
                    "id=gcId", "longestPause");
    ask_for_longest(&Run::long_safepoints,
                    events_of("jdk.SafepointBegin", {pause}) +
                        events_with("jdk.ExecuteVMOperation", "safepoint", "true", {pause}),
                    "subject=operation");
    ask_for_longest(&Run::long_allocation_stalls, events_of("jdk.ZAllocationStall", {pause}), "");
    // A read from a client's port is a server that waits for the next request.
    const query::Range slow{"duration", kSlowIoNote};
    ask_for_longest(
        &Run::long_io,
        events_of("jdk.FileRead, jdk.FileWrite, jdk.FileForce, jdk.SocketWrite", {slow}) +
            events_of("jdk.SocketRead", {slow, {"port", 1, kFirstClientPort - 1}}),
        "subject=@firstOf.path|host, address, port");
  }

  static void finish(Run& run, Readings& readings) {
    for (std::vector<Reading>* list :
         {&readings.jvm_cpu, &readings.machine_cpu, &readings.throwables, &readings.throttling,
          &readings.loaded_classes, &readings.heap})
      std::ranges::sort(*list, {}, &Reading::time);
    std::ranges::sort(run.old_collections);
    // A collection gives the length of its pauses too, but not their exact times.
    if (run.gc_pauses.empty()) {
      run.gc_pauses = std::move(readings.collections);
    } else {
      std::erase_if(run.long_gc_pauses,
                    [](const LongEvent& pause) { return pause.type == "jdk.GarbageCollection"; });
    }
    run.jvm_cpu = loads(readings.jvm_cpu);
    run.machine_cpu = loads(readings.machine_cpu);
    run.throttling = increases(readings.throttling);
    run.heap = std::move(readings.heap);
    // The counter has every exception, while the events may be throttled.
    run.exceptions = increases(readings.throwables);
    run.counts_exceptions = !run.exceptions.empty();
    if (!run.counts_exceptions) run.exceptions = std::move(readings.throws);
    run.start_up_end = end_of_start_up(run.configuration.started, readings.loaded_classes);
  }

  const Scope& scope_;
  std::vector<Run> runs_;
  std::vector<Readings> readings_;
  SampleMeasurer samples_;
  Questions questions_;
};

}  // namespace

bool Measurements::records(const Run& run, std::string_view types) const {
  return std::ranges::any_of(query::split(types, ','), [&](std::string_view type) {
    return run.enabled.contains(std::string(type)) || present.contains(std::string(type));
  });
}

Result<Measurements> measure(Recording& recording, const Scope& scope) {
  return Measurer(scope).run(recording);
}

Sources lock_waits(const std::vector<query::Range>& ranges) {
  Sources sources = events_of("jdk.JavaMonitorEnter", ranges);
  for (const char* lock :
       {"ReentrantLock$NonfairSync", "ReentrantLock$FairSync", "ReentrantReadWriteLock$NonfairSync",
        "ReentrantReadWriteLock$FairSync", "StampedLock"}) {
    sources = std::move(sources) + events_with("jdk.ThreadPark", kLockField,
                                               fmt::format("java.util.concurrent.locks.{}", lock),
                                               ranges);
  }
  return sources;
}

std::string type_in(const Row& row, std::string_view column) {
  const query::Value& type = row[column];
  return type.object ? std::string(profile::modern_name(type.object->identity)) : "";
}

std::string place_in(const Row& row) {
  return row.name(row.has("appFrame") ? "appFrame" : "topFrame");
}

}  // namespace jfr::detail::report

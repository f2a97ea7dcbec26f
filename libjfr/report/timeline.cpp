#include <algorithm>
#include <cmath>
#include <functional>

#include "report/overview.hpp"

namespace jfr::detail::report {
namespace {

// What one run adds to a series: the amounts, and the times for which they are known.
struct Contribution {
  std::vector<Stretch> amounts = {};
  std::vector<Stretch> known = {};
};

Contribution throughout(const Run& run, std::vector<Stretch> amounts) {
  return {std::move(amounts), {{run.from, run.to}}};
}

Contribution where_read(const std::vector<Stretch>& amounts) { return {amounts, amounts}; }

// The heap in use after a collection is shown until the next collection.
Contribution heap_levels(const Run& run) {
  std::vector<Stretch> levels;
  for (std::size_t i = 0; i < run.heap.size(); ++i) {
    Stretch& level = levels.emplace_back(
        Stretch{run.heap[i].time, i + 1 < run.heap.size() ? run.heap[i + 1].time : run.to});
    level.to = std::max(level.to, level.from);
    level.amount = run.heap[i].amount * static_cast<double>(level.length());
  }
  return where_read(levels);
}

Contribution blocking(const Run& run) {
  std::vector<Stretch> waits = run.stalled;
  for (const auto& [lock, more] : run.lock_waits)
    waits.insert(waits.end(), more.begin(), more.end());
  return throughout(run, std::move(waits));
}

void add_run(Series& series, Contribution contribution, const Run& run, const Timeline& timeline) {
  using Unit = Series::Unit;
  if (contribution.known.empty()) return;
  for (Stretch& known : contribution.known) known.amount = static_cast<double>(known.length());
  const std::int64_t width = timeline.bucket_nanos;
  const std::vector<Stretch> amounts = in_buckets(contribution.amounts, run.from, run.to, width);
  const std::vector<Stretch> known = in_buckets(contribution.known, run.from, run.to, width);
  const bool is_rate = series.unit == Unit::per_second || series.unit == Unit::bytes_per_second;
  const bool adds_up = is_rate || series.unit == Unit::threads;
  for (std::size_t i = 0; i < amounts.size(); ++i) {
    if (known[i].amount <= 0) continue;
    series.values.resize(timeline.buckets, NAN);
    const double value =
        std::max(amounts[i].amount, 0.0) / known[i].amount * (is_rate ? double{kSecond} : 1.0);
    double& all =
        series.values.at(static_cast<std::size_t>((amounts[i].from - timeline.start) / width));
    all = adds_up && !std::isnan(all) ? all + value : std::fmax(all, value);
  }
}

}  // namespace

Timeline make_timeline(const Scope& scope, const Measurements& measurements) {
  using Unit = Series::Unit;
  Timeline timeline{.start = scope.from - scope.from % scope.bucket, .bucket_nanos = scope.bucket};
  timeline.buckets = static_cast<std::size_t>(
      std::max<std::int64_t>((scope.to - timeline.start + scope.bucket - 1) / scope.bucket, 1));
  const auto add = [&](Series series, const std::function<Contribution(const Run&)>& of_run) {
    for (const Run& run : measurements.runs) {
      if (run.from < run.to) add_run(series, of_run(run), run, timeline);
    }
    timeline.series.push_back(std::move(series));
  };

  const auto has_load = [](const Run& run) { return !run.jvm_cpu.empty(); };
  const auto has_samples = [](const Run& run) { return !run.cpu_samples.empty(); };
  if (std::ranges::any_of(measurements.runs, has_load) ||
      std::ranges::none_of(measurements.runs, has_samples)) {
    add({"cpu", "CPU", Unit::share}, [](const Run& run) { return where_read(run.jvm_cpu); });
  } else {
    add({"cpu", "CPU samples", Unit::per_second}, [](const Run& run) {
      Contribution samples = throughout(run, run.cpu_samples);
      for (Stretch& stretch : samples.amounts) stretch.amount = stretch.count;
      return samples;
    });
  }
  add({"gc", "GC pauses", Unit::share}, [&](const Run& run) {
    return measurements.records(run, "jdk.GCPhasePause, jdk.GarbageCollection")
               ? throughout(run, run.gc_pauses)
               : Contribution();
  });
  add({"heap", "Heap after GC", Unit::bytes}, heap_levels);
  add({"allocation", "Allocation", Unit::bytes_per_second}, [](const Run& run) {
    return run.allocated.empty() ? Contribution() : throughout(run, run.allocated);
  });
  add({"blocking", "Lock waits", Unit::threads}, [&](const Run& run) {
    return measurements.records(run, "jdk.JavaMonitorEnter, jdk.ThreadPark") ? blocking(run)
                                                                             : Contribution();
  });
  add({"exceptions", "Exceptions", Unit::per_second}, [](const Run& run) {
    return run.counts_exceptions || run.exceptions.empty() ? where_read(run.exceptions)
                                                           : throughout(run, run.exceptions);
  });
  return timeline;
}

}  // namespace jfr::detail::report

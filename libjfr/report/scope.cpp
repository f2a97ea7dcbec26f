#include "report/scope.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "read/recording_state.hpp"
#include "read/runs.hpp"
#include "report/stretches.hpp"
#include "report/wording.hpp"
#include "scan/time_window.hpp"

namespace jfr::detail::report {
namespace {

// The narrowest round width that cuts `nanos` into at most that many parts. Each width is a
// multiple of all the narrower ones.
std::int64_t round_width(double nanos, double parts) {
  constexpr auto kMillis = std::to_array<std::int64_t>(
      {50, 100, 500, 1000, 5000, 10'000, 30'000, 60'000, 300'000, 600'000, 1'800'000, 3'600'000});
  const double least = std::min(nanos / parts, static_cast<double>(kLatestTime) / 4);
  std::int64_t width = 0;
  for (std::size_t i = 0; width == 0 || static_cast<double>(width) < least; ++i)
    width = i < kMillis.size() ? kMillis.at(i) * kMillisecond : 2 * width;
  return width;
}

// Limiting the number of intervals over all runs limits the memory that the tables take.
void choose_widths(Scope& scope) {
  constexpr double kMostBuckets = 300;
  constexpr double kMostIntervals = 4000;
  double recorded = 0;
  for (const RunScope& run : scope.runs)
    recorded += run.is_covered() ? static_cast<double>(run.to - run.from) : 0;
  const std::int64_t bucket = round_width(static_cast<double>(scope.to - scope.from), kMostBuckets);
  scope.grain = std::max(round_width(recorded, kMostIntervals), std::min(bucket, kSecond));
  scope.bucket = std::max(bucket, scope.grain);
  scope.step = std::max(kSecond, scope.grain);
}

// The input that is the file, or else the folder that holds it.
std::string input_with(const std::string& file, const std::vector<std::string>& inputs) {
  if (inputs.size() == 1) return inputs[0];
  if (inputs.empty() || std::ranges::count(inputs, file) > 0) return file;
  const auto folder = std::ranges::find_if(inputs, [&](const std::string& input) {
    return file.starts_with(input.ends_with('/') ? input : input + '/');
  });
  if (folder != inputs.end()) return *folder;
  return std::ranges::count(inputs, "-") > 0 ? "-" : file;
}

void list_runs(read::RecordingState& state, Scope& scope) {
  read::RunTracker tracker;
  read::ChunkStream chunks = state.chunks();
  while (const read::ChunkPtr chunk = chunks.next()) {
    const auto start = std::clamp<std::int64_t>(chunk->header().start_nanos, 0, kLatestTime);
    const auto end = std::clamp<std::int64_t>(chunk->end_nanos(), start, kLatestTime);
    if (scope.runs.empty()) scope.utc_offset_seconds = chunk->plans().utc_offset_seconds();
    if (tracker.begins_another(*chunk) || scope.runs.empty()) scope.runs.push_back({start, end});
    RunScope& run = scope.runs.back();
    run.from = std::min(run.from, start);
    run.to = std::max(run.to, end);
    run.unfinished |= !chunk->header().finished();
    std::string input = input_with(chunk->place().file, scope.inputs);
    if (run.inputs.empty() || run.inputs.back() != input) run.inputs.push_back(std::move(input));
  }
}

}  // namespace

Result<Scope> find_scope(Recording& recording, const ReportOptions& options) {
  read::RecordingState& state = read::RecordingState::of(recording);
  if (const Status repeatable = state.make_repeatable(); !repeatable) return repeatable.error();
  const Result<scan::TimeWindow> window = scan::TimeWindow::make(options.filter, state);
  if (!window) return window.error();

  Scope scope{.filter = options.filter, .inputs = options.inputs, .from = kLatestTime};
  scope.filter.overlap = true;
  if (window->from) scope.filter.from = instant_text(*window->from);
  if (window->to) scope.filter.to = instant_text(*window->to);
  list_runs(state, scope);
  if (scope.runs.empty())
    return Error{ErrorCode::unsupported, fmt::format("{}: no chunk can be read", state.name())};
  if (scope.inputs.empty()) scope.inputs = {state.name()};

  const std::int64_t first = std::ranges::min(scope.runs, {}, &RunScope::from).from;
  const std::int64_t last = std::ranges::max(scope.runs, {}, &RunScope::to).to;
  for (RunScope& run : scope.runs) {
    run.whole_length = run.to - run.from;
    run.from = std::max(run.from, window->from.value_or(0));
    run.to = std::min(run.to, window->to.value_or(kLatestTime));
    if (!run.is_covered()) continue;
    scope.from = std::min(scope.from, run.from);
    scope.to = std::max(scope.to, run.to);
  }
  if (scope.to < scope.from) {
    return Error{ErrorCode::invalid_argument,
                 fmt::format("{}: nothing was recorded in the times given; it lasts from {} to {}",
                             state.name(), instant_text(first), instant_text(last))};
  }
  choose_widths(scope);
  return scope;
}

}  // namespace jfr::detail::report

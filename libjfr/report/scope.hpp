// What a report covers: its times, the runs of producers in them, and how finely it measures time.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include <jfr/report.hpp>

namespace jfr::detail::report {

/// A series of chunks from one process.
struct RunScope {
  /// Its span within the filter's times. A run that lies outside them has `to` before `from`.
  std::int64_t from = 0;
  std::int64_t to = 0;
  /// The inputs that hold its chunks.
  std::vector<std::string> inputs = {};
  /// Whether its producer was still writing a chunk.
  bool unfinished = false;
  /// The length of its span, whatever the filter.
  std::int64_t whole_length = 0;

  bool is_covered() const { return from <= to; }
};

struct Scope {
  /// As given, but its times are instants, and events that last into them count.
  Filter filter;
  std::vector<std::string> inputs = {};
  std::int64_t from = 0;
  std::int64_t to = 0;
  std::int32_t utc_offset_seconds = 0;
  /// In the order in which the query engine numbers them.
  std::vector<RunScope> runs = {};
  /// The width of the intervals by which events are grouped. The next two are multiples of it.
  std::int64_t grain = 0;
  /// The width of the timeline's buckets.
  std::int64_t bucket = 0;
  /// The width of the intervals in which the rules look at rates. It is a second, unless the runs
  /// are very long.
  std::int64_t step = 0;
};

/// Makes a pass that decodes no event. It fails if no chunk lies in the filter's times.
Result<Scope> find_scope(Recording& recording, const ReportOptions& options);

}  // namespace jfr::detail::report

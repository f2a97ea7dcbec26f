// What `jfrdump report` has found in a recording. Every form of the report is printed from this.
//
// Times are nanoseconds since the epoch. All text is valid UTF-8 without control characters, and is
// not escaped for any format. It has no environment variables and nothing of a JVM's command line.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include <jfr/report.hpp>

namespace jfr::detail::report {

/// One line about the recording or its JVM, such as "Heap" and "at most 512.0 MB".
struct Fact {
  std::string label;
  std::string text;
};

struct Series {
  enum class Unit : std::uint8_t {
    share,  ///< 1 is 100%.
    bytes,
    bytes_per_second,
    per_second,
    threads,  ///< How many there were on average.
  };

  /// "cpu", "gc", "heap", "allocation", "blocking" or "exceptions".
  std::string id;
  std::string label;
  Unit unit = Unit::share;
  /// One for each bucket, with NaN where nothing is known. It is empty if the recording lacks the
  /// events.
  std::vector<double> values = {};
};

/// Bucket N begins at `start + N * bucket_nanos`. There are at most 301 buckets, and the first and
/// the last may reach beyond the report's times.
struct Timeline {
  std::int64_t start = 0;
  std::int64_t bucket_nanos = 1;
  std::size_t buckets = 0;
  /// Always the six series, in the order of their ids above.
  std::vector<Series> series = {};
};

enum class Severity : std::uint8_t { problem, note };

struct Finding {
  std::string id;     ///< Of its rule, such as "lock-contention".
  std::string title;  ///< Of its rule, such as "Lock contention".
  Severity severity = Severity::note;
  /// These lie within the report's times.
  std::int64_t from = 0;
  std::int64_t to = 0;
  /// Whole sentences, with the evidence.
  std::string message = {};
  /// A line for a shell, which shows more.
  std::string command = {};
};

struct Report {
  /// The inputs, for a heading: "app.jfr", or "a.jfr and 2 more".
  std::string name;
  /// The span of the recording's chunks, within the filter's times.
  std::int64_t from = 0;
  std::int64_t to = 0;
  /// The zone in which `print` shows the first chunk's times, in seconds ahead of UTC.
  std::int32_t utc_offset_seconds = 0;
  /// The span, the filters, the JVM, its limits, heap and collector, and the losses.
  std::vector<Fact> facts = {};
  Timeline timeline = {};
  /// Worst first.
  std::vector<Finding> findings = {};
};

/// The options' format decides only how inputs are named. Afterwards the recording can be read
/// again, even if it is a pipe.
Result<Report> analyze(Recording& recording, const ReportOptions& options);

/// "problem" or "note".
std::string_view name_of(Severity severity);
/// A value of a series, such as "35%" or "1.2 GB/s".
std::string value_text(double value, Series::Unit unit);

}  // namespace jfr::detail::report

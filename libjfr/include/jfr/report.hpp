// Says what happened in a recording, and when. Link with `jfr-read`.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include <jfr/reader.hpp>
#include <jfr/result.hpp>

namespace jfr {

enum class ReportStyle : std::uint8_t {
  text,  ///< The JVM, a timeline and the findings, for a terminal.
  json,  ///< {"findings":[{"id","severity","from","to","message","command"}]}, worst first.
  html,  ///< One offline page of at most 10 MB, with a flame graph for any range of time.
};

struct ReportOptions {
  /// Events that last into the filter's times always count.
  Filter filter = {};
  ReportStyle format = ReportStyle::text;
  /// The paths that the suggested commands name. The default is the recording's own files.
  std::vector<std::string> inputs = {};
  /// The width of text in characters; 0 means 100.
  std::size_t width = 0;
};

/// Reports on what it can read, and reports damage in Recording::status(). A pipe is first copied
/// to a temporary file. It fails for a bad filter, if no chunk can be read, past
/// Limits::table_size, and if `output` fails. Calls on different recordings are thread-safe.
JFR_API Status print_report(Recording& recording, const ReportOptions& options,
                            const Output& output);

}  // namespace jfr

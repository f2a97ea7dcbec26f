// Prints tables of a recording's events: the views of `jfr view`, and groups by any field. Link
// with `jfr-read`.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include <jfr/reader.hpp>
#include <jfr/result.hpp>

namespace jfr {

enum class ViewFormat : std::uint8_t {
  table,  ///< As `jfr view`.
  csv,    ///< A line of headings, and a line for each row.
  json,   ///< An array with an object for each row. The values are as in `jfr2json`.
};

struct ViewOptions {
  /// One of view_names(), or an event type's full or simple name, which may have * and ?.
  std::string name = {};
  Filter filter = {};
  ViewFormat format = ViewFormat::table;

  /// For an event type: the fields to group by, and an interval such as "1s" to group by.
  std::vector<std::string> by = {};
  std::string every = {};
  /// For an event type: the columns, such as "path", "count", "sum(bytes)" or "p99(duration)".
  std::vector<std::string> show = {};
  /// The column that orders the rows, which ":asc" or ":desc" may follow.
  std::string sort = {};
  /// The most rows to show, in place of the view's own number.
  std::optional<std::size_t> rows = std::nullopt;

  // The rest concerns only ViewFormat::table.
  /// The width to fill, in characters; 0 lets the view choose.
  std::size_t width = 0;
  /// If the view chooses, no line is wider than this, unless it is 0.
  std::size_t max_width = 0;
  /// The most lines that a cell may take; 0 lets the view choose.
  std::size_t cell_height = 0;
  /// Text that does not fit loses its beginning and not its end.
  bool truncate_beginning = false;
  /// Also says which events and fields each table is made of.
  bool verbose = false;
};

/// The names of the views, in alphabetical order. They include "all-views", "all-events" and
/// "types". Thread-safe.
JFR_API std::vector<std::string> view_names();

/// Prints what it can read, and reports damage in Recording::status(). For a view without events,
/// Recording::notices() says how to record them. It fails for bad options, for a table past
/// Limits::table_size, and if `output` fails. Calls on different recordings are thread-safe.
JFR_API Status print_view(Recording& recording, const ViewOptions& options, const Output& output);

}  // namespace jfr

// Prints recordings as text, JSON and XML. Link with `jfr-read`.
//
// Each function makes one pass. It prints what it can read, and reports damage in
// Recording::status(). The function itself fails only for a bad filter or a failure of `output`.
// Calls on different recordings are thread-safe.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>

#include <jfr/reader.hpp>
#include <jfr/result.hpp>

namespace jfr {

enum class PrintFormat : std::uint8_t {
  text,        ///< As `jfr print`.
  exact_text,  ///< As `jfr print --exact`.
  jdk_json,    ///< As `jfr print --json`.
  xml,         ///< As `jfr print --xml`, but always well formed.
  json,        ///< As `jfr2json`: one array, with an event on each line.
  json_lines,  ///< As `jfr2json --lines`.
};

struct PrintOptions {
  PrintFormat format = PrintFormat::text;
  Filter filter = {};
  /// How many frames of each stack trace to print. The default is 5 in the JDK's formats, and all
  /// in the others.
  std::optional<std::size_t> stack_depth = std::nullopt;
  /// In json and json_lines, quotes every long, for readers that keep numbers as doubles.
  bool int64_as_string = false;
};

JFR_API Status print_events(Recording& recording, const PrintOptions& options,
                            const Output& output);

struct FollowOptions {
  /// The format is text, exact_text or json_lines. An offset from the end counts from the last
  /// flush before the call.
  PrintOptions print = {};
  Limits limits = {};
  /// Called at once for each part that could not be read.
  std::function<void(const Error& problem)> problem = {};
  /// Called with a message about a gap between chunks, or about the reason for a long wait.
  std::function<void(std::string_view message)> notice = {};
  /// Polled many times a second while there is nothing new. Returning true ends follow_events().
  std::function<bool()> stop = {};
};

/// Prints the events of a file or a repository folder from its start, and then those of each flush,
/// until the recording ends. Every callback comes on the caller's thread.
JFR_API Status follow_events(const std::string& path, const FollowOptions& options,
                             const Output& output);

/// As `jfr summary`. Without a filter on threads or times it counts records and decodes none.
JFR_API Status print_summary(Recording& recording, const Filter& filter, const Output& output);

/// As `jfr metadata`. Only the filter's events and categories apply.
JFR_API Status print_metadata(Recording& recording, const Filter& filter, const Output& output);

struct InspectOptions {
  bool pools = false;  ///< Lists each constant too.
  bool hex = false;    ///< Shows the bytes too.
};

/// Prints chunks, records and constant pools, with offsets and sizes. The layout is meant for
/// people, and may change.
JFR_API Status print_structure(Recording& recording, const InspectOptions& options,
                               const Output& output);

}  // namespace jfr

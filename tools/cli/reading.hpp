// What the commands that read a recording share.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <jfr/reader.hpp>

#include "cli/command_line.hpp"

namespace cli {

/// The arguments that every reading command takes.
struct Source {
  std::string path;
  std::vector<std::string> limits;
  bool any_start = false;
  /// Takes the place of `path` in a command that reads several inputs as one recording.
  std::vector<std::string> paths = {};

  std::vector<std::string> inputs() const { return paths.empty() ? std::vector{path} : paths; }
};

Option file_argument(Source& source, const std::string& name = "FILE");
/// The argument FILE..., which fills in Source::paths.
Option files_argument(Source& source);
Option limit_option(Source& source);
jfr::Result<jfr::Limits> parse_limits(const Source& source);
/// Parses a size as --limit does: "1000", "64k" or "1.5GiB".
std::optional<std::uint64_t> parse_size(std::string_view text);

/// Returns "app" for "runs/app.jfr.gz", as the base of default output names.
std::string recording_stem(const std::string& path);

/// Adds the options --events and --categories.
void add_type_filters(std::vector<Option>& options, jfr::Filter& filter);
/// Adds --events, --categories, and the filters on threads, times, fields and frames.
void add_filters(std::vector<Option>& options, jfr::Filter& filter);

/// Opens the recording. Passes over it show their progress until the next message.
jfr::Result<jfr::Recording> open_recording(const Source& source);
/// Prints the recording's notices and what could not be read, and gives the exit code for that.
int report_problems(const jfr::Recording& recording, const std::vector<std::string>& inputs);

/// Opens the recording, runs `job`, reports what could not be read, and gives the exit code.
int with_recording(const Source& source, const std::function<jfr::Status(jfr::Recording&)>& job);

}  // namespace cli

// What the commands that read a recording share.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include <jfr/reader.hpp>

#include "cli/command_line.hpp"

namespace cli {

Option file_argument(std::string& path);
/// --events and --categories.
void add_type_filters(std::vector<Option>& options, jfr::Filter& filter);
/// Those, and --threads, --from and --to.
void add_filters(std::vector<Option>& options, jfr::Filter& filter);

/// Opens the recording, runs `job`, reports what could not be read, and gives the exit code.
int with_recording(const std::string& path, const std::function<jfr::Status(jfr::Recording&)>& job);

}  // namespace cli

// The two ways in which `jfrdump record` makes a recording.
#pragma once

#include <sys/types.h>

#include <chrono>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include <jfr/result.hpp>

namespace jfrdump::record {

struct Request {
  /// The user's options for the agent. It is empty, or ends with a comma.
  std::string options;
  std::optional<std::chrono::nanoseconds> duration;
  /// An empty folder of ours, which receives one .jfr file for each process that is recorded.
  std::filesystem::path folder;
};

/// Records until the duration is over, the JVM ends, or the user interrupts.
jfr::Status record_running_jvm(pid_t pid, const Request& request);

/// Runs a command to its end, and returns its exit status as a shell gives it. If it cannot be
/// started, that is 126 or 127, and there is a message.
jfr::Result<int> record_command(std::vector<std::string> command, const Request& request);

}  // namespace jfrdump::record

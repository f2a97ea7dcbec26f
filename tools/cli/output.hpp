// Where a command's result goes: a file, or standard output for "-".
#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include <jfr/reader.hpp>

namespace cli {

enum class Content : std::uint8_t { text, binary };

/// Makes SIGINT, SIGTERM and SIGHUP remove unfinished output files before they end the program. A
/// signal that is ignored, as under nohup, stays so.
void clean_up_on_signals();

/// Refuses an output that is one of the inputs, and binary output to a terminal.
jfr::Status check_output(const std::vector<std::string>& inputs, const std::string& output,
                         Content content);

/// Checks the output, and runs `job`. A file appears only if that succeeds.
jfr::Status write_output(const std::vector<std::string>& inputs, const std::string& output,
                         Content content,
                         const std::function<jfr::Status(const jfr::Output&)>& job);

/// Moves the value of `result` into `into`, or returns its error.
template <class T>
jfr::Status keep(jfr::Result<T> result, T& into) {
  if (!result) return result.error();
  into = *std::move(result);
  return {};
}

}  // namespace cli

// Messages on standard error, and exit codes.
#pragma once

#include <functional>
#include <string>
#include <string_view>

#include <jfr/result.hpp>

namespace cli {

inline constexpr int kExitDone = 0;
inline constexpr int kExitBadInput = 1;
inline constexpr int kExitUsage = 2;

/// Runs a program's body. It names the program in messages, and turns an exception into one.
int guarded(const char* program, const std::function<int()>& body) noexcept;
const char* program_name();

jfr::Error usage_error(std::string message);

/// Prints the error, if there is one, and gives the exit code for it.
int finish(const jfr::Status& status);

/// `text` with each control character but the line feed and the tab as "\u001b".
std::string without_controls(std::string_view text);

}  // namespace cli

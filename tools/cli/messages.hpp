// Messages on standard error, and exit codes.
#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>

#include <jfr/result.hpp>

namespace cli {

inline constexpr int kExitDone = 0;
inline constexpr int kExitBadInput = 1;
inline constexpr int kExitUsage = 2;

/// Runs a program's body. Messages start with the name `program`, and an exception becomes an error
/// message.
int guarded(const char* program, const std::function<int()>& body) noexcept;
const char* program_name();

jfr::Error usage_error(std::string message);

/// Prints a message that is not an error.
void tell(std::string_view message);
/// Shows a progress line on the terminal once the work has taken a second, unless the command's
/// output goes there too. The next message, or the end of the program, removes it.
void show_progress(std::uint64_t bytes_read);
/// Shows such a line at once, if standard error is a terminal.
void show_status(std::string_view text);

/// Prints the error, if there is one, and gives the exit code for it.
int finish(const jfr::Status& status);

/// Escapes each control character but line feed and tab, as in "\u001b".
std::string without_controls(std::string_view text);

}  // namespace cli

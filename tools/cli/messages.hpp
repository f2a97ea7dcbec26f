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

/// Runs a program's body. It names the program in messages, and turns an exception into one.
int guarded(const char* program, const std::function<int()>& body) noexcept;
const char* program_name();

jfr::Error usage_error(std::string message);

/// Prints a message that is not an error.
void tell(std::string_view message);
/// A line on the terminal, once the work has taken a second, unless the data goes there too. The
/// next message, or the program's end, removes it.
void show_progress(std::uint64_t bytes_read);

/// Prints the error, if there is one, and gives the exit code for it.
int finish(const jfr::Status& status);

/// `text` with each control character but the line feed and the tab as "\u001b".
std::string without_controls(std::string_view text);

}  // namespace cli

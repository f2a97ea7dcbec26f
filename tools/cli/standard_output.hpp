// Standard output for the commands.
#pragma once

#include <cstddef>
#include <string_view>

#include <jfr/result.hpp>

namespace cli {

/// Writes `text`, with control characters escaped if the output is a terminal. If the output is a
/// pipe that has been closed, it ends the program without a message.
jfr::Status write_standard_output(std::string_view text);

/// The columns of the terminal, or 0 if standard output is not one. COLUMNS overrides its size.
std::size_t terminal_width();

}  // namespace cli

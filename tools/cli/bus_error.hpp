// Handles the SIGBUS that comes if a mapped input file shrinks.
#pragma once

#include <string>

namespace cli {

/// From now on that signal ends the program with a message, which starts with `file`.
void exit_on_bus_error(const std::string& file);

}  // namespace cli

#pragma once

#include "cli/command_line.hpp"

namespace jfrdump {

cli::Command summary_command();
cli::Command print_command();
cli::Command metadata_command();
cli::Command inspect_command();
cli::Command encode_command();

}  // namespace jfrdump

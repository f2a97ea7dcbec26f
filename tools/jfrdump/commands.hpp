// The commands of jfrdump. Each is defined in the file of its name.
#pragma once

#include "cli/command_line.hpp"

namespace jfrdump {

cli::Command summary_command();
cli::Command print_command();
cli::Command metadata_command();
cli::Command inspect_command();
cli::Command tail_command();
cli::Command view_command();
cli::Command report_command();
cli::Command top_command();
cli::Command flame_command();
cli::Command convert_command();
cli::Command encode_command();
cli::Command validate_command();
cli::Command repair_command();
cli::Command scrub_command();
cli::Command merge_command();
cli::Command assemble_command();
cli::Command disassemble_command();

inline cli::Option recording_output(std::string& path) {
  return {"-o,--output", &path, "The recording; compressed if it ends in .zst", "FILE", true};
}

}  // namespace jfrdump

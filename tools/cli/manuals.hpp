// Man pages and shell completion, made from the definitions of the commands.
#pragma once

#include <string>
#include <variant>
#include <vector>

#include "cli/command_line.hpp"

namespace cli {

std::string man_page(const Command& program, const std::vector<Command>& commands);

std::string bash_completion(const Command& program, const std::vector<Command>& commands);
std::string zsh_completion(const Command& program, const std::vector<Command>& commands);
std::string fish_completion(const Command& program, const std::vector<Command>& commands);

/// "-o" and "--output"; or "FILE" for a positional argument.
std::vector<std::string> names_of(const Option& option);
inline bool is_positional(const Option& option) { return !option.names.starts_with('-'); }
inline bool takes_value(const Option& option) {
  return !std::holds_alternative<bool*>(option.target);
}
/// Returns the words of an Option::Choice, and none for any other option.
std::vector<std::string> choices_of(const Option& option);

}  // namespace cli

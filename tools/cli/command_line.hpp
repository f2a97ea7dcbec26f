// Commands and their options. Only command_line.cpp sees the parser, which is slow to compile.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <variant>
#include <vector>

namespace cli {

struct Option {
  /// A comma-separated list; the option may also be repeated.
  struct Commas {
    std::vector<std::string>* items;
  };

  /// One word from a list, in any letter case. The target receives the word's position in the list.
  struct Choice {
    std::optional<std::size_t>* position;
    std::vector<std::string> words;
    /// If this is set, it receives any other word, which the help calls Option::value_name.
    std::string* other = nullptr;
  };

  /// "-o,--output", or "FILE" for a positional argument.
  std::string names;
  std::variant<bool*, std::string*, std::vector<std::string>*, Commas, Choice,
               std::optional<std::size_t>*>
      target;
  /// Empty for an option that is not part of the interface.
  std::string help;
  std::string value_name = {};
  bool required = false;
  /// For a command's first argument, the words that a shell offers.
  std::vector<std::string> completions = {};
};

struct Command {
  std::string name;
  std::string description;
  std::string example;
  std::vector<Option> options = {};
  /// Runs the command once the options are filled in, and returns the exit code. It owns the
  /// options' targets.
  std::function<int()> run = {};
  /// If this is set, it receives the arguments after "--", just as they are.
  std::vector<std::string>* command_to_run = nullptr;
};

/// Parses the arguments and runs `program`, or the one of `commands` that they name. If they name
/// none, it runs the first.
int run(const Command& program, const std::vector<Command>& commands,
        std::vector<std::string> arguments);

}  // namespace cli

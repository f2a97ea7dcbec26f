// Generates completion scripts for bash, zsh and fish.
#include <fmt/format.h>

#include <string_view>

#include "cli/manuals.hpp"

namespace cli {
namespace {

std::vector<Option> named_options(const Command& command) {
  std::vector<Option> options = command.options;
  std::erase_if(options,
                [](const Option& each) { return is_positional(each) || each.help.empty(); });
  options.push_back({"--help", static_cast<bool*>(nullptr), "Prints the options"});
  return options;
}

// The words to offer for the command's first argument, with spaces between them.
std::string first_words(const Command& command) {
  return command.options.empty() ? ""
                                 : fmt::to_string(fmt::join(command.options[0].completions, " "));
}

bool takes_path(const Option& option) {
  constexpr std::string_view kPaths = " FILE BASE FOLDER DIR ";
  return kPaths.find(" " + option.value_name + " ") != std::string_view::npos ||
         option.value_name.ends_with(".json");
}

std::string with_backslashes(const std::string& text, std::string_view special) {
  std::string escaped;
  for (const char c : text) {
    if (special.find(c) != std::string_view::npos) escaped += '\\';
    escaped += c;
  }
  return escaped;
}

std::string zsh_quoted(const std::string& text) {
  return '"' + with_backslashes(text, "\"\\$`") + '"';
}

// A backquote has no special meaning in fish.
std::string fish_quoted(const std::string& text) {
  return '"' + with_backslashes(text, "\"\\$") + '"';
}

std::string bash_case(const Command& command, const std::string& pattern) {
  std::string values;
  std::vector<std::string> names;
  for (const Option& option : named_options(command)) {
    const std::vector<std::string> own = names_of(option);
    names.insert(names.end(), own.begin(), own.end());
    if (!takes_value(option) || takes_path(option)) continue;
    values += fmt::format("        {}) words='{}' files= ;;\n", fmt::join(own, " | "),
                          fmt::join(choices_of(option), " "));
  }
  if (const std::string words = first_words(command); !words.empty())
    values += fmt::format("        {}) words=${{words:-'{}'}} ;;\n", command.name, words);
  return fmt::format(
      "    {})\n      [[ $2 != -* ]] || words='{}'\n      case $3 in\n{}      esac\n      ;;\n",
      pattern, fmt::join(names, " "), values);
}

std::string zsh_arguments(const Command& command) {
  std::string line = "_arguments";
  for (const Option& option : named_options(command)) {
    const std::vector<std::string> choices = choices_of(option);
    std::string value;
    if (!choices.empty())
      value = fmt::format(":value:({})", fmt::join(choices, " "));
    else if (takes_value(option))
      value =
          ":" + with_backslashes(option.value_name, ":") + (takes_path(option) ? ":_files" : ": ");
    for (const std::string& name : names_of(option)) {
      line +=
          " \\\n        " +
          zsh_quoted(fmt::format("*{}[{}]{}", name, with_backslashes(option.help, "[]:"), value));
    }
  }
  if (const std::string words = first_words(command); !words.empty())
    line += fmt::format(" \\\n        '1:name:({})'", words);
  return line + " \\\n        '*:file:_files'";
}

std::string fish_lines(const std::string& start, const Command& command) {
  std::string lines;
  for (const Option& option : named_options(command)) {
    lines += start;
    for (const std::string& name : names_of(option))
      lines += name.starts_with("--") ? " -l " + name.substr(2) : " -s " + name.substr(1);
    if (takes_value(option)) lines += takes_path(option) ? " -r" : " -x";
    if (const std::vector<std::string> choices = choices_of(option); !choices.empty())
      lines += fmt::format(" -a '{}'", fmt::join(choices, " "));
    lines += " -d " + fish_quoted(option.help) + "\n";
  }
  if (const std::string words = first_words(command); !words.empty())
    lines += fmt::format("{} -a '{}'\n", start, words);
  return lines;
}

}  // namespace

std::string bash_completion(const Command& program, const std::vector<Command>& commands) {
  std::string cases;
  std::string names;
  for (const Command& command : commands) {
    cases += bash_case(command, command.name);
    names += command.name + " ";
  }
  cases += bash_case(commands.empty() ? program : commands.front(), "*");
  return fmt::format(R"(_{0}() {{
  local words='' files=yes
  case ${{COMP_WORDS[1]}} in
{1}  esac
  ((COMP_CWORD > 1)) || words+=' {2}'
  [[ $files ]] || compopt +o default 2>/dev/null
  mapfile -t COMPREPLY < <(compgen -W "$words" -- "$2")
}}
complete -o default -F _{0} {0}
)",
                     program.name, cases, names);
}

std::string zsh_completion(const Command& program, const std::vector<Command>& commands) {
  const std::string start = "#compdef " + program.name + "\n";
  if (commands.empty()) return start + zsh_arguments(program) + "\n";
  std::string names;
  std::string cases;
  for (const Command& command : commands) {
    names += fmt::format("    {}\n", zsh_quoted(command.name + ":" + command.description));
    cases += fmt::format("    {})\n      {}\n      ;;\n", command.name, zsh_arguments(command));
  }
  return start + fmt::format(R"(if ((CURRENT == 2)); then
  local -a all=(
{}  )
  _describe command all || _files
else
  shift words
  ((CURRENT--))
  case $words[1] in
{}    *) _files ;;
  esac
fi
)",
                             names, cases);
}

std::string fish_completion(const Command& program, const std::vector<Command>& commands) {
  const std::string start = "complete -c " + program.name;
  std::string lines = fish_lines(start, program);
  for (const Command& command : commands) {
    lines += fmt::format("{} -n __fish_use_subcommand -a {} -d {}\n", start, command.name,
                         fish_quoted(command.description));
    lines += fish_lines(fmt::format("{} -n '__fish_seen_subcommand_from {}'", start, command.name),
                        command);
  }
  return lines;
}

}  // namespace cli

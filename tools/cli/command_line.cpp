// Parses a command line with CLI11, and runs the command that it names.
#include "cli/command_line.hpp"

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>

#include <algorithm>
#include <charconv>
#include <filesystem>
#include <utility>

#include "base/suggestions.hpp"
#include "cli/manuals.hpp"
#include "cli/messages.hpp"
#include "cli/standard_output.hpp"

namespace cli {
namespace {

using jfr::detail::base::did_you_mean;

std::size_t parse_count(const std::string& names, const std::string& text) {
  std::size_t count = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), count);
  if (error != std::errc() || end != text.data() + text.size()) {
    throw CLI::ValidationError(names, "\"" + text + "\" is not zero or a positive integer");
  }
  return count;
}

CLI::Option* add_by_target(CLI::App& app, const Option& option) {
  if (const auto* flag = std::get_if<bool*>(&option.target))
    return app.add_flag(option.names, **flag, option.help);
  if (const auto* text = std::get_if<std::string*>(&option.target))
    return app.add_option(option.names, **text, option.help);
  if (const auto* count = std::get_if<std::optional<std::size_t>*>(&option.target)) {
    const auto store = [names = option.names, target = *count](const std::string& text) {
      *target = parse_count(names, text);
    };
    return app.add_option_function<std::string>(option.names, store, option.help);
  }
  if (const auto* choice = std::get_if<Option::Choice>(&option.target)) {
    const auto store = [names = option.names, choice = *choice](const std::string& text) {
      const auto found = std::ranges::find(
          choice.words, CLI::detail::to_lower(CLI::detail::trim_copy(text)), CLI::detail::to_lower);
      if (found == choice.words.end() && choice.other != nullptr && !text.empty()) {
        *choice.other = CLI::detail::trim_copy(text);
        return;
      }
      if (found == choice.words.end())
        throw CLI::ValidationError(names, "\"" + text + "\" is not one of " +
                                              CLI::detail::join(choice.words, ", ") +
                                              did_you_mean(text, choice.words));
      *choice.position = static_cast<std::size_t>(found - choice.words.begin());
    };
    return app.add_option_function<std::string>(option.names, store, option.help);
  }
  // A list takes one argument each time, so that it does not swallow the file after it.
  if (const auto* commas = std::get_if<Option::Commas>(&option.target)) {
    return app.add_option(option.names, *commas->items, option.help)
        ->delimiter(',')
        ->allow_extra_args(false);
  }
  return app
      .add_option(option.names, *std::get<std::vector<std::string>*>(option.target), option.help)
      ->allow_extra_args(!option.names.starts_with('-'));
}

void describe(CLI::App& app, const Command& command) {
  app.footer("Example:\n  " + command.example);
  for (const Option& option : command.options) {
    CLI::Option* added = add_by_target(app, option)->required(option.required);
    added->option_text(option.value_name.empty() ? " " : option.value_name);
    if (const auto* choice = std::get_if<Option::Choice>(&option.target))
      added->option_text(CLI::detail::join(choice->words, "|") +
                         (choice->other != nullptr ? "|" + option.value_name : ""));
    if (option.help.empty()) added->group("");
  }
}

// `help COMMAND` and `version` are the JDK tool's spellings.
void supply_command(const std::vector<Command>& commands, std::vector<std::string>& arguments) {
  if (arguments.empty()) return;
  const std::string first = arguments[0];
  std::error_code missing;
  if (std::ranges::count(commands, first, &Command::name) > 0 || first == "-h" ||
      first == "--help" || first == "--version")
    return;
  std::vector<std::string> names;
  names.reserve(commands.size());
  for (const Command& command : commands) names.push_back(command.name);
  const std::string suggestion = did_you_mean(first, names);
  if (first == "help" || first == "version") {
    arguments.erase(arguments.begin());
    arguments.push_back("--" + first);
  } else if ((arguments.size() == 1 && suggestion.empty()) || first.starts_with('-') ||
             std::filesystem::exists(first, missing)) {
    arguments.insert(arguments.begin(), commands.front().name);
  } else {
    throw CLI::ValidationError("\"" + first + "\" is neither a command nor a file" + suggestion);
  }
}

void take_command_to_run(const std::vector<Command>& commands,
                         std::vector<std::string>& arguments) {
  const auto dashes = std::ranges::find(arguments, "--");
  if (dashes == arguments.end()) return;
  const auto command = std::ranges::find(commands, arguments[0], &Command::name);
  if (command == commands.end() || command->command_to_run == nullptr) return;
  command->command_to_run->assign(dashes + 1, arguments.end());
  arguments.erase(dashes, arguments.end());
}

// Whether the arguments that were left over may be a command line without its "--".
bool lacks_command_to_run(const std::vector<Command>& commands, const CLI::App& chosen) {
  const auto* to_run =
      std::ranges::find(commands, chosen.get_name(), &Command::name)->command_to_run;
  return to_run != nullptr && to_run->empty() && chosen.remaining_size() > 0;
}

// The parser's message. If a flag is unknown, the message is about that instead, since the other
// complaints usually follow from it.
std::string explain(const CLI::ParseError& error, const CLI::App& app) {
  std::vector<std::string> flags;
  for (const CLI::Option* option : app.get_options()) {
    for (const std::string& name : option->get_lnames()) flags.push_back("--" + name);
  }
  for (const std::string& extra : app.remaining()) {
    const std::string flag = extra.substr(0, extra.find('='));
    const std::string suggestion = did_you_mean(flag, flags);
    if (flag.size() > 2 && flag.starts_with('-') && !suggestion.empty())
      return ("there is no flag " + flag).append(suggestion);
  }
  return error.what();
}

}  // namespace

int run(const Command& program, const std::vector<Command>& commands,
        std::vector<std::string> arguments) {
  // The build uses these flags to make the manuals. They are not part of the interface.
  for (const auto& [flag, make] :
       {std::pair("--make-man", &man_page), std::pair("--make-bash", &bash_completion),
        std::pair("--make-zsh", &zsh_completion), std::pair("--make-fish", &fish_completion)}) {
    if (arguments.size() == 1 && arguments[0] == flag)
      return finish(write_standard_output(make(program, commands)));
  }
  CLI::App app(program.description, program.name);
  app.set_version_flag("--version", program.name + " " JFR_VERSION);
  describe(app, program);
  for (const Command& command : commands)
    describe(*app.add_subcommand(command.name, command.description), command);
  try {
    if (!commands.empty()) {
      app.require_subcommand(1);
      supply_command(commands, arguments);
    }
    take_command_to_run(commands, arguments);
    std::ranges::reverse(arguments);
    app.parse(arguments);
  } catch (const CLI::Success& request) {
    return app.exit(request);
  } catch (const CLI::ParseError& error) {
    const auto chosen = app.get_subcommands();
    const std::string name = program.name + (chosen.empty() ? "" : " " + chosen[0]->get_name());
    std::string cause = explain(error, chosen.empty() ? app : *chosen[0]);
    if (!chosen.empty() && !cause.ends_with('?') && lacks_command_to_run(commands, *chosen[0]))
      cause += "; a command to run goes after --";
    return finish(
        usage_error(cause + (cause.ends_with('?') ? " See " : ". See ") + name + " --help"));
  }
  for (const Command& command : commands) {
    if (app.got_subcommand(command.name)) return command.run();
  }
  return program.run();
}

}  // namespace cli

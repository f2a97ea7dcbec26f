// Generates a program's man page.
#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <sstream>

#include "cli/manuals.hpp"

namespace cli {
namespace {

std::string roff(const std::string& text) {
  std::string escaped;
  for (const char c : text) {
    switch (c) {
      case '\\':
        escaped += "\\e";
        break;
      case '-':
        escaped += "\\-";
        break;
      case '\'':
        escaped += "\\(aq";
        break;
      case '`':
        escaped += "\\(ga";
        break;
      case '.':
        escaped += escaped.empty() ? "\\&." : ".";
        break;
      default:
        escaped += c;
    }
  }
  return escaped;
}

std::string roff_usage(const Option& option) {
  if (is_positional(option)) {
    const bool many = std::holds_alternative<std::vector<std::string>*>(option.target);
    return "\\fI" + roff(option.names) + (many ? "\\fR..." : "\\fR");
  }
  const std::string names = roff(fmt::format("{}", fmt::join(names_of(option), ", ")));
  std::vector<std::string> choices = choices_of(option);
  if (!option.value_name.empty()) choices.push_back(option.value_name);
  const std::string value = fmt::format("{}", fmt::join(choices, "|"));
  return "\\fB" + names + "\\fR" + (takes_value(option) ? " \\fI" + roff(value) + "\\fR" : "");
}

std::string roff_synopsis(const std::string& name, const Command& command) {
  std::string line = "\\fB" + name + R"(\fR [\fIOPTION\fR]...)";
  for (Option option : command.options) {
    if (!option.required && !is_positional(option)) continue;
    option.names = names_of(option).front();
    line += option.required ? " " + roff_usage(option) : " [" + roff_usage(option) + "]";
  }
  return line + "\n";
}

std::string roff_options(const Command& command) {
  std::string text;
  for (const Option& option : command.options) {
    if (!option.help.empty())
      text += fmt::format(".TP\n{}\n{}\n", roff_usage(option), roff(option.help));
  }
  return text;
}

std::string roff_example(const Command& command) {
  return ".EX\n" + roff(command.example) + "\n.EE\n";
}

}  // namespace

std::vector<std::string> names_of(const Option& option) {
  std::vector<std::string> names;
  std::istringstream list(option.names);
  for (std::string name; std::getline(list, name, ',');) names.push_back(name);
  return names;
}

std::vector<std::string> choices_of(const Option& option) {
  const auto* choice = std::get_if<Option::Choice>(&option.target);
  return choice != nullptr ? choice->words : std::vector<std::string>();
}

std::string man_page(const Command& program, const std::vector<Command>& commands) {
  std::string title = program.name;
  std::ranges::transform(title, title.begin(),
                         [](char c) { return static_cast<char>(std::toupper(c)); });
  const std::string& about = program.description;
  std::string page = fmt::format(".TH {} 1 \"\" \"libjfr " JFR_VERSION
                                 "\"\n.nh\n.ad l\n.SH NAME\n{} \\- {}\n.SH SYNOPSIS\n",
                                 title, program.name, roff(about.substr(0, about.find('.'))));
  page += roff_synopsis(commands.empty() ? program.name : program.name + " \\fICOMMAND", program);
  page += fmt::format(".SH DESCRIPTION\n{}\n.SH OPTIONS\n{}", roff(about), roff_options(program));
  page += ".TP\n\\fB\\-h, \\-\\-help\\fR\nPrints the options\n";
  page += ".TP\n\\fB\\-\\-version\\fR\nPrints the version\n";
  if (!commands.empty()) page += ".SH COMMANDS\n";
  for (const Command& command : commands) {
    page += fmt::format(".SS {}\n{}.PP\n{}.\n{}.PP\nExample:\n.IP\n{}", command.name,
                        roff_synopsis(program.name + " " + command.name, command),
                        roff(command.description), roff_options(command), roff_example(command));
  }
  return page +
         ".SH EXIT STATUS\n.TP\n.B 0\nDone.\n.TP\n.B 1\nThe input is damaged, is not what it "
         "should be, or fails a check.\n.TP\n.B 2\nWrong usage, or a file could not be opened or "
         "written.\n.SH EXAMPLE\n" +
         roff_example(program) +
         ".SH SEE ALSO\nThe manual, which begins with docs/start.md. It is in share/doc/libjfr in "
         "the portable archive, and in /usr/share/doc/libjfr\\-tools on Debian.\n";
}

}  // namespace cli

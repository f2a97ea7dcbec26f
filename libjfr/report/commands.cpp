#include "report/commands.hpp"

#include "print/shell_text.hpp"
#include "report/stretches.hpp"
#include "report/wording.hpp"

namespace jfr::detail::report {
namespace {

// "2026-01-01T10:21:05.123Z", rounded down.
std::string to_the_millisecond(std::int64_t time) {
  std::string text = instant_text(time);
  return text.erase(text.size() - 7, 6);
}

}  // namespace

std::string command_line(const Suggestion& suggestion, const Scope& scope, const RunScope& run,
                         std::int64_t from, std::int64_t to) {
  Filter filter = suggestion.events == Suggestion::Events::all ? Filter() : scope.filter;
  // The command names its own event types.
  filter.events.clear();
  filter.categories.clear();
  if (suggestion.events == Suggestion::Events::of_finding) {
    filter.from = to_the_millisecond(from);
    filter.to = to_the_millisecond(to + kMillisecond);
  }
  std::string line = "jfrdump";
  for (const std::string& word : suggestion.words) line += " " + print::shell_word(word);
  if (const std::string options = print::filter_text(filter); !options.empty())
    line += " " + options;
  if (!filter.from.empty() && suggestion.words.front() == "view") line += " --overlap";
  for (const std::string& input : run.inputs)
    line += " " + print::shell_word(input.starts_with('-') && input != "-" ? "./" + input : input);
  return line;
}

}  // namespace jfr::detail::report

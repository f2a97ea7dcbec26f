#include "report/commands.hpp"

#include <fmt/format.h>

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

std::string filter_text(const Filter& filter) {
  Words words;
  const auto add = [&](std::string_view option, const std::string& value) {
    if (!value.empty()) words.push_back(fmt::format("{} {}", option, shell_word(value)));
  };
  const auto add_list = [&](std::string_view option, const Words& items) {
    add(option, fmt::format("{}", fmt::join(items, ",")));
  };
  add_list("--events", filter.events);
  add_list("--categories", filter.categories);
  add_list("--threads", filter.threads);
  for (const std::string& condition : filter.where) add("--where", condition);
  add_list("--frames", filter.frames);
  add_list("--no-frames", filter.no_frames);
  add("--from", filter.from);
  add("--to", filter.to);
  return fmt::format("{}", fmt::join(words, " "));
}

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
  for (const std::string& word : suggestion.words) line += " " + shell_word(word);
  if (const std::string options = filter_text(filter); !options.empty()) line += " " + options;
  if (!filter.from.empty() && suggestion.words.front() == "view") line += " --overlap";
  for (const std::string& input : run.inputs)
    line += " " + shell_word(input.starts_with('-') && input != "-" ? "./" + input : input);
  return line;
}

}  // namespace jfr::detail::report

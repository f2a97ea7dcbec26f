// jfrdump top: lists the methods with the most samples, or those that have changed most.
#include <fmt/core.h>

#include <charconv>
#include <cmath>
#include <memory>

#include "cli/standard_output.hpp"
#include "commands.hpp"
#include "profiles.hpp"

namespace jfrdump {
namespace {

constexpr std::size_t kTableRows = 25;

struct TopArguments {
  ProfileArguments profile;
  std::optional<std::size_t> by;
  std::string field;
  std::optional<std::size_t> sort;
  std::optional<std::size_t> rows;
  bool json = false;
  std::string base;
  std::vector<std::string> fail_above;
};

// Parses "2", "0.5", "0,5" or "2%".
std::optional<double> parse_points(std::string text) {
  std::erase(text, ' ');
  std::ranges::replace(text, ',', '.');
  if (text.ends_with('%')) text.pop_back();
  double points = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), points);
  const bool sound = error == std::errc() && end == text.data() + text.size() &&
                     std::isfinite(points) && points >= 0;
  return sound ? std::optional(points) : std::nullopt;
}

// The least of the limits that were given, or infinity.
jfr::Result<double> growth_limit(const TopArguments& arguments) {
  double limit = HUGE_VAL;
  for (const std::string& text : arguments.fail_above) {
    const std::optional<double> points = parse_points(text);
    if (arguments.base.empty()) return cli::usage_error("--fail-above needs --diff BASE");
    if (!points)
      return cli::usage_error("--fail-above: \"" + text +
                              "\" is not a number of percentage points, such as 2.5");
    limit = std::min(limit, *points);
  }
  return limit;
}

int run(const TopArguments& arguments) {
  const jfr::Result<double> limit = growth_limit(arguments);
  if (!limit) return cli::finish(limit.error());
  const jfr::ProfileOptions profile = arguments.profile.options();
  const jfr::TopOptions options{
      .by = static_cast<jfr::TopOptions::By>(arguments.by.value_or(0)),
      .sort_by_total = arguments.sort == 1,
      .rows = arguments.rows.value_or(arguments.json ? SIZE_MAX : kTableRows),
      .json = arguments.json,
      .field = arguments.field,
      .width = cli::terminal_width()};
  jfr::ProfileChange change;
  const int exit_code = with_base(
      arguments.profile.source, arguments.base,
      [&](jfr::Recording& recording, jfr::Recording* base) {
        if (base == nullptr)
          return cli::keep(jfr::print_top(recording, profile, options, cli::write_standard_output),
                           change.totals);
        return cli::keep(
            jfr::print_top_change(recording, *base, profile, options, cli::write_standard_output),
            change);
      });
  // A table has the notes in its summary, but the JSON has no place for them.
  if (arguments.json) {
    for (const std::string& note : change.totals.notes) cli::tell(note);
    for (const std::string& note : change.base.notes) cli::tell("base: " + note);
  }
  if (change.points <= *limit) return exit_code;
  cli::tell(fmt::format("the share of {} grew by {:.4g} points, which is more than {}", change.row,
                        change.points, *limit));
  return std::max(exit_code, cli::kExitBadInput);
}

}  // namespace

cli::Command top_command() {
  using Choice = cli::Option::Choice;
  const auto arguments = std::make_shared<TopArguments>();
  cli::Command command{
      .name = "top",
      .description = "Lists the hottest methods, by themselves and with what they call",
      .example = "jfrdump top --profile alloc --by objectClass --threads 'http-*' app.jfr",
      .options = {{"--by",
                   Choice{&arguments->by,
                          {"method", "class", "line", "thread", "userData"},
                          &arguments->field},
                   "What a row is: one of these words (default: method), or a value of a field "
                   "such as objectClass, appFrame or source",
                   "FIELD"},
                  {"--sort", Choice{&arguments->sort, {"self", "total"}},
                   "The column that orders the rows, and that --diff compares (default: self)"},
                  {"-n,--rows", &arguments->rows, "How many rows (default: 25; all with --json)",
                   "N"},
                  {"--json", &arguments->json, "JSON in place of a table"},
                  {"--diff", &arguments->base,
                   "Lists the rows whose share has changed most since that recording", "BASE"},
                  {"--fail-above", &arguments->fail_above,
                   "With --diff, exits with 1 if a share has grown by more percentage points",
                   "POINTS"}},
      .run = [arguments] { return run(*arguments); }};
  arguments->profile.add_to(command.options);
  return command;
}

}  // namespace jfrdump

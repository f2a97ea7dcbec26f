// jfrdump top: lists the methods with the most samples.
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
  std::optional<std::size_t> sort;
  std::optional<std::size_t> rows;
  bool json = false;
};

int run(const TopArguments& arguments) {
  const jfr::TopOptions options{
      .by = static_cast<jfr::TopOptions::By>(arguments.by.value_or(0)),
      .sort_by_total = arguments.sort == 1,
      .rows = arguments.rows.value_or(arguments.json ? SIZE_MAX : kTableRows),
      .json = arguments.json};
  return cli::with_recording(arguments.profile.source, [&](jfr::Recording& recording) {
    jfr::ProfileTotals totals;
    return cli::keep(
        jfr::print_top(recording, arguments.profile.options(), options, cli::write_standard_output),
        totals);
  });
}

}  // namespace

cli::Command top_command() {
  using Choice = cli::Option::Choice;
  const auto arguments = std::make_shared<TopArguments>();
  cli::Command command{
      .name = "top",
      .description = "Lists the hottest methods, by themselves and with what they call",
      .example = "jfrdump top --profile alloc --by line --threads 'http-*' app.jfr",
      .options = {{"--by",
                   Choice{&arguments->by, {"method", "class", "line", "thread", "userData"}},
                   "What a row is (default: method)"},
                  {"--sort", Choice{&arguments->sort, {"self", "total"}},
                   "The column that orders the rows (default: self)"},
                  {"-n,--rows", &arguments->rows, "How many rows (default: 25; all with --json)",
                   "N"},
                  {"--json", &arguments->json, "JSON in place of a table"}},
      .run = [arguments] { return run(*arguments); }};
  arguments->profile.add_to(command.options);
  return command;
}

}  // namespace jfrdump

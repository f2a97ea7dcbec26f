// jfrdump tail: prints the events of a running recording as they come.
#include <algorithm>
#include <memory>

#include <jfr/print.hpp>

#include "cli/messages.hpp"
#include "cli/reading.hpp"
#include "cli/standard_output.hpp"
#include "commands.hpp"

namespace jfrdump {
namespace {

struct TailArguments {
  cli::Source source;
  jfr::PrintOptions options;
  bool json = false;
};

int run(TailArguments& arguments) {
  const jfr::Result<jfr::Limits> limits = cli::parse_limits(arguments.source);
  if (!limits) return cli::finish(limits.error());
  if (arguments.json) arguments.options.format = jfr::PrintFormat::json_lines;
  int exit_code = cli::kExitDone;
  const auto report = [&](const jfr::Status& status) {
    exit_code = std::max(exit_code, cli::finish(status));
  };
  report(jfr::follow_events(
      arguments.source.path,
      {.print = arguments.options, .limits = *limits, .problem = report, .notice = cli::tell},
      cli::write_standard_output));
  return exit_code;
}

}  // namespace

cli::Command tail_command() {
  const auto arguments = std::make_shared<TailArguments>();
  cli::Command command{
      .name = "tail",
      .description = "Prints the events of a live file or repository as they come, until it ends",
      .example = "jfrdump tail --json --events GarbageCollection --from -0s repository/",
      .options = {cli::file_argument(arguments->source),
                  cli::limit_option(arguments->source),
                  {"--json", &arguments->json, "JSON Lines, as from jfr2json --lines"},
                  {"--stack-depth", &arguments->options.stack_depth,
                   "Frames of each stack trace (default: 5; all with --json)", "N"}},
      .run = [arguments] { return run(*arguments); }};
  cli::add_filters(command.options, arguments->options.filter);
  return command;
}

}  // namespace jfrdump

// jfrdump summary: counts the events of each type.
#include <memory>

#include <jfr/print.hpp>

#include "cli/reading.hpp"
#include "cli/standard_output.hpp"
#include "commands.hpp"

namespace jfrdump {

cli::Command summary_command() {
  struct Arguments {
    cli::Source source;
    jfr::Filter filter;
  };
  const auto arguments = std::make_shared<Arguments>();
  cli::Command command{
      .name = "summary",
      .description = "Counts the events of each type",
      .example = "jfrdump summary app.jfr.gz",
      .options = {cli::files_argument(arguments->source), cli::limit_option(arguments->source)}};
  cli::add_filters(command.options, arguments->filter);
  command.run = [arguments] {
    return cli::with_recording(arguments->source, [&](jfr::Recording& recording) {
      return jfr::print_summary(recording, arguments->filter, cli::write_standard_output);
    });
  };
  return command;
}

}  // namespace jfrdump

// jfrdump report: says what happened in a recording, and when.
#include <memory>

#include <jfr/report.hpp>

#include "cli/reading.hpp"
#include "cli/standard_output.hpp"
#include "commands.hpp"

namespace jfrdump {
namespace {

struct ReportArguments {
  cli::Source source;
  jfr::ReportOptions options;
  std::optional<std::size_t> format;
};

int run(ReportArguments& arguments) {
  jfr::ReportOptions& options = arguments.options;
  options.format = static_cast<jfr::ReportFormat>(arguments.format.value_or(0));
  options.inputs = arguments.source.inputs();
  options.width = cli::terminal_width();
  return cli::with_recording(arguments.source, [&](jfr::Recording& recording) {
    return jfr::print_report(recording, options, cli::write_standard_output);
  });
}

}  // namespace

cli::Command report_command() {
  const auto arguments = std::make_shared<ReportArguments>();
  cli::Command command{
      .name = "report",
      .description =
          "Says what happened and when: stalls, pauses, leaks and hot spots, worst first",
      .example = "jfrdump report app.jfr",
      .options = {cli::files_argument(arguments->source),
                  {"--format", cli::Option::Choice{&arguments->format, {"text", "json"}},
                   "JSON has only the findings (default: text)"},
                  cli::limit_option(arguments->source)},
      .run = [arguments] { return run(*arguments); }};
  cli::add_filters(command.options, arguments->options.filter);
  return command;
}

}  // namespace jfrdump

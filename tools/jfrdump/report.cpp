// jfrdump report: says what happened in a recording, and when.
#include <memory>

#include <jfr/report.hpp>

#include "cli/messages.hpp"
#include "cli/output.hpp"
#include "cli/reading.hpp"
#include "cli/standard_output.hpp"
#include "commands.hpp"

namespace jfrdump {
namespace {

struct ReportArguments {
  cli::Source source;
  jfr::ReportOptions options;
  std::optional<std::size_t> format;
  std::string page;
};

int run(ReportArguments& arguments) {
  jfr::ReportOptions& options = arguments.options;
  options.format = static_cast<jfr::ReportStyle>(arguments.format.value_or(0));
  if (!arguments.page.empty()) {
    if (arguments.format)
      return cli::finish(cli::usage_error("-o writes a page, so it does not go with --format"));
    options.format = jfr::ReportStyle::html;
  }
  options.inputs = arguments.source.inputs();
  options.width = cli::terminal_width();
  return cli::with_recording(arguments.source, [&](jfr::Recording& recording) {
    const auto print = [&](const jfr::Output& output) {
      return jfr::print_report(recording, options, output);
    };
    return arguments.page.empty()
               ? print(cli::write_standard_output)
               : cli::write_output(options.inputs, arguments.page, cli::Content::text, print);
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
                  {"-o,--output", &arguments->page,
                   "Writes the report as one HTML page that works offline; - for standard output",
                   "FILE"},
                  {"--format", cli::Option::Choice{&arguments->format, {"text", "json"}},
                   "JSON has only the findings (default: text)"},
                  cli::limit_option(arguments->source)},
      .run = [arguments] { return run(*arguments); }};
  cli::add_filters(command.options, arguments->options.filter);
  return command;
}

}  // namespace jfrdump

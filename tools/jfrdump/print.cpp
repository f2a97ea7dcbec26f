// jfrdump print: prints events as the JDK's jfr tool does.
#include <memory>

#include <jfr/print.hpp>

#include "cli/messages.hpp"
#include "cli/reading.hpp"
#include "cli/standard_output.hpp"
#include "commands.hpp"

namespace jfrdump {
namespace {

struct PrintArguments {
  cli::Source source;
  jfr::PrintOptions options;
  bool exact = false;
  bool json = false;
  bool xml = false;
};

int run(PrintArguments& arguments) {
  if (arguments.exact ? arguments.json || arguments.xml : arguments.json && arguments.xml) {
    return cli::finish(cli::usage_error("give only one of --exact, --json and --xml"));
  }
  if (arguments.exact) arguments.options.format = jfr::PrintFormat::exact_text;
  if (arguments.json) arguments.options.format = jfr::PrintFormat::jdk_json;
  if (arguments.xml) arguments.options.format = jfr::PrintFormat::xml;
  return cli::with_recording(arguments.source, [&](jfr::Recording& recording) {
    return jfr::print_events(recording, arguments.options, cli::write_standard_output);
  });
}

}  // namespace

cli::Command print_command() {
  const auto arguments = std::make_shared<PrintArguments>();
  cli::Command command{
      .name = "print",
      .description = "Prints events as the JDK's jfr tool does",
      .example = "jfrdump print --events CPULoad,GarbageCollection --from -5m app.jfr",
      .options = {cli::file_argument(arguments->source),
                  cli::limit_option(arguments->source),
                  {"--exact", &arguments->exact, "Text, with numbers and times in full"},
                  {"--json", &arguments->json, "The JDK's JSON; jfr2json gives a plainer one"},
                  {"--xml", &arguments->xml, "XML"},
                  {"--stack-depth", &arguments->options.stack_depth,
                   "Frames of each stack trace (default: 5)", "N"}},
      .run = [arguments] { return run(*arguments); }};
  cli::add_filters(command.options, arguments->options.filter);
  return command;
}

}  // namespace jfrdump

// jfr2json: prints a recording's events as JSON.
#include <jfr/print.hpp>

#include "cli/messages.hpp"
#include "cli/reading.hpp"
#include "cli/standard_output.hpp"

namespace {

struct Arguments {
  cli::Source source;
  jfr::PrintOptions options{.format = jfr::PrintFormat::json};
  bool lines = false;
  bool jdk = false;
};

int run(Arguments& arguments) {
  if (arguments.jdk && (arguments.lines || arguments.options.int64_as_string)) {
    return cli::finish(cli::usage_error(
        "--jdk gives the JDK's document, which has no --lines or --int64-as-string"));
  }
  if (arguments.lines) arguments.options.format = jfr::PrintFormat::json_lines;
  if (arguments.jdk) arguments.options.format = jfr::PrintFormat::jdk_json;
  return cli::with_recording(arguments.source, [&](jfr::Recording& recording) {
    return jfr::print_events(recording, arguments.options, cli::write_standard_output);
  });
}

}  // namespace

int main(int argc, char** argv) {
  return cli::guarded("jfr2json", [&] {
    Arguments arguments;
    cli::Command program{
        .name = "jfr2json",
        .description =
            "Prints a Java Flight Recorder file as a JSON array, with an event on each line.",
        .example =
            "jfr2json --lines --events ExecutionSample app.jfr | jq .values.stackTrace.frames[0]",
        .options = {cli::files_argument(arguments.source),
                    cli::limit_option(arguments.source),
                    {"--lines", &arguments.lines, "JSON Lines in place of an array"},
                    {"--int64-as-string", &arguments.options.int64_as_string,
                     "Quotes every long, for readers that keep numbers as doubles"},
                    {"--stack-depth", &arguments.options.stack_depth,
                     "Frames of each stack trace (default: all; 5 with --jdk)", "N"},
                    {"--jdk", &arguments.jdk, "The document of `jfr print --json`"}},
        .run = [&] { return run(arguments); }};
    cli::add_filters(program.options, arguments.options.filter);
    return cli::run(program, {}, {argv + 1, argv + argc});
  });
}

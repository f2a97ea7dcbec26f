// jfrdump merge: makes one recording out of several.
#include <fmt/format.h>

#include <algorithm>
#include <memory>

#include <jfr/rewrite.hpp>

#include "cli/messages.hpp"
#include "cli/output.hpp"
#include "cli/reading.hpp"
#include "commands.hpp"

namespace jfrdump {
namespace {

struct MergeArguments {
  std::vector<std::string> paths;
  cli::Source source;
  std::string output;
  jfr::MergeOptions options;
};

int run(MergeArguments& arguments) {
  std::vector<jfr::Recording> recordings;
  for (const std::string& path : arguments.paths) {
    arguments.source.path = path;
    jfr::Result<jfr::Recording> recording = cli::open_recording(arguments.source);
    if (!recording) return cli::finish(recording.error());
    recordings.push_back(*std::move(recording));
  }
  jfr::Merged merged;
  int exit_code = cli::finish(cli::write_output(
      arguments.paths, arguments.output, cli::Content::binary, [&](const jfr::Output& output) {
        return cli::keep(jfr::merge(recordings, arguments.options, output), merged);
      }));
  if (exit_code == cli::kExitDone) {
    if (!arguments.options.join.empty())
      cli::tell(fmt::format("{} events took the stack of a request; {} matched none", merged.joined,
                            merged.unmatched));
    cli::tell(fmt::format("wrote {} events to {}", merged.events, arguments.output));
  }
  for (std::size_t i = 0; i < recordings.size(); ++i)
    exit_code = std::max(exit_code, cli::report_problems(recordings[i], {arguments.paths[i]}));
  return exit_code;
}

}  // namespace

cli::Command merge_command() {
  const auto arguments = std::make_shared<MergeArguments>();
  cli::Command command{
      .name = "merge",
      .description = "Makes one recording of several, from any runs and producers",
      .example = "jfrdump merge --join spanId jvm.jfr agent.jfr -o all.jfr",
      .options = {{"IN", &arguments->paths,
                   "Recordings or repository folders; - for standard input", "", true},
                  recording_output(arguments->output),
                  {"--join", &arguments->options.join,
                   "Gives an event that has FIELD and no stack the stack of the StackTraceRequest "
                   "with that userData",
                   "FIELD"},
                  cli::limit_option(arguments->source)},
      .run = [arguments] { return run(*arguments); }};
  cli::add_filters(command.options, arguments->options.filter);
  return command;
}

}  // namespace jfrdump

// jfrdump flame: draws a flame graph.
#include <algorithm>
#include <memory>

#include "commands.hpp"
#include "profiles.hpp"

namespace jfrdump {
namespace {

struct FlameArguments {
  ProfileArguments profile;
  std::string base;
  std::string output;
};

int draw(const FlameArguments& arguments, jfr::Recording* base) {
  const cli::Source& source = arguments.profile.source;
  return cli::with_recording(source, [&](jfr::Recording& recording) {
    return write_profile({source.path, arguments.base}, arguments.output, cli::Content::text,
                         [&](const jfr::Output& output) {
                           return jfr::print_flame_graph(recording, base,
                                                         arguments.profile.options(), output);
                         });
  });
}

int run(const FlameArguments& arguments) {
  if (arguments.base.empty()) return draw(arguments, nullptr);
  if (arguments.base == "-" && arguments.profile.source.path == "-")
    return cli::finish(cli::usage_error("only one of BASE and FILE can be standard input"));
  jfr::Result<jfr::Recording> base =
      cli::open_recording({arguments.base, arguments.profile.source.limits});
  if (!base) return cli::finish(base.error());
  const int exit_code = draw(arguments, &*base);
  return std::max(exit_code, cli::report_problems(*base, {arguments.base}));
}

}  // namespace

cli::Command flame_command() {
  const auto arguments = std::make_shared<FlameArguments>();
  cli::Command command{
      .name = "flame",
      .description = "Draws a flame graph, as one HTML page that works offline",
      .example = "jfrdump flame --diff before.jfr after.jfr -o change.html",
      .options = {{"-o,--output", &arguments->output, "The page; - for standard output", "FILE",
                   true},
                  {"--diff", &arguments->base,
                   "Colours each frame by how its share has changed since that recording", "BASE"}},
      .run = [arguments] { return run(*arguments); }};
  arguments->profile.add_to(command.options);
  return command;
}

}  // namespace jfrdump

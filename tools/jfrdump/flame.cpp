// jfrdump flame: draws a flame graph.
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

std::string default_page(const FlameArguments& arguments) {
  const std::vector<std::string>& paths = arguments.profile.source.paths;
  const std::string stem = paths.size() == 1 ? cli::recording_stem(paths[0]) : "";
  return (stem.empty() || stem.starts_with('.') ? "flame" : stem) +
         (arguments.base.empty() ? ".html" : "-diff.html");
}

int run(const FlameArguments& arguments) {
  const std::string page = arguments.output.empty() ? default_page(arguments) : arguments.output;
  std::vector<std::string> inputs = arguments.profile.source.paths;
  inputs.push_back(arguments.base);
  return with_base(
      arguments.profile.source, arguments.base,
      [&](jfr::Recording& recording, jfr::Recording* base) {
        jfr::Status written =
            write_profile(inputs, page, cli::Content::text, [&](const jfr::Output& output) {
              return jfr::print_flame_graph(recording, base, arguments.profile.options(), output);
            });
        if (written && arguments.output.empty()) cli::tell("wrote " + page);
        return written;
      });
}

}  // namespace

cli::Command flame_command() {
  const auto arguments = std::make_shared<FlameArguments>();
  cli::Command command{
      .name = "flame",
      .description = "Draws a flame graph, as one HTML page that works offline",
      .example = "jfrdump flame --diff before.jfr after.jfr -o change.html",
      .options = {{"-o,--output", &arguments->output,
                   "The page; - for standard output (default: FILE's name with .html, in the "
                   "current folder)",
                   "FILE"},
                  {"--diff", &arguments->base,
                   "Colours each frame by how its share has changed since that recording", "BASE"}},
      .run = [arguments] { return run(*arguments); }};
  arguments->profile.add_to(command.options);
  return command;
}

}  // namespace jfrdump

// jfrdump convert: writes a profile as collapsed stacks or for pprof.
#include <memory>

#include "commands.hpp"
#include "profiles.hpp"

namespace jfrdump {
namespace {

struct ConvertArguments {
  ProfileArguments profile;
  std::optional<std::size_t> format;
  std::string output = "-";
};

int run(const ConvertArguments& arguments) {
  const bool pprof = arguments.format == 1;
  return cli::with_recording(arguments.profile.source, [&](jfr::Recording& recording) {
    return write_profile({arguments.profile.source.path}, arguments.output,
                         pprof ? cli::Content::binary : cli::Content::text,
                         [&](const jfr::Output& output) {
                           return (pprof ? jfr::write_pprof : jfr::print_collapsed)(
                               recording, arguments.profile.options(), output);
                         });
  });
}

}  // namespace

cli::Command convert_command() {
  const auto arguments = std::make_shared<ConvertArguments>();
  cli::Command command{
      .name = "convert",
      .description = "Writes a profile as collapsed stacks or for pprof",
      .example = "jfrdump convert --format pprof --profile alloc app.jfr -o alloc.pb.gz",
      .options = {{"--format", cli::Option::Choice{&arguments->format, {"collapsed", "pprof"}},
                   "What to write", "", true},
                  {"-o,--output", &arguments->output, "Where to (default: standard output)",
                   "FILE"}},
      .run = [arguments] { return run(*arguments); }};
  arguments->profile.add_to(command.options);
  return command;
}

}  // namespace jfrdump

// jfrdump assemble: joins the chunks of a repository into one recording.
#include <memory>

#include <jfr/rewrite.hpp>

#include "cli/output.hpp"
#include "cli/reading.hpp"
#include "commands.hpp"

namespace jfrdump {

cli::Command assemble_command() {
  struct Arguments {
    cli::Source source;
    std::string output;
  };
  const auto arguments = std::make_shared<Arguments>();
  return {.name = "assemble",
          .description = "Joins the chunks of a JVM's repository into one recording",
          .example = "jfrdump assemble /tmp/2026_01_01_12_00_00_4242 app.jfr",
          .options = {{"REPOSITORY", &arguments->source.path, "The folder", "", true},
                      {"FILE", &arguments->output, "The recording; compressed if it ends in .zst",
                       "", true},
                      cli::limit_option(arguments->source)},
          .run = [arguments] {
            return cli::with_recording(arguments->source, [&](jfr::Recording& recording) {
              return cli::write_output(
                  {arguments->source.path}, arguments->output, cli::Content::binary,
                  [&](const jfr::Output& output) { return jfr::assemble(recording, output); });
            });
          }};
}

}  // namespace jfrdump

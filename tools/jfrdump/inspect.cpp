// jfrdump inspect: lists a recording's chunks, records and pools.
#include <memory>

#include <jfr/print.hpp>

#include "cli/reading.hpp"
#include "cli/standard_output.hpp"
#include "commands.hpp"

namespace jfrdump {

cli::Command inspect_command() {
  struct Arguments {
    cli::Source source;
    jfr::InspectOptions options;
  };
  const auto arguments = std::make_shared<Arguments>();
  return {.name = "inspect",
          .description = "Lists chunks, records and pools, with offsets and sizes",
          .example = "jfrdump inspect --pools app.jfr | less",
          .options = {cli::file_argument(arguments->source),
                      cli::limit_option(arguments->source),
                      {"--pools", &arguments->options.pools, "Lists each constant too"},
                      {"--hex", &arguments->options.hex, "Shows the bytes too"}},
          .run = [arguments] {
            return cli::with_recording(arguments->source, [&](jfr::Recording& recording) {
              return jfr::print_structure(recording, arguments->options,
                                          cli::write_standard_output);
            });
          }};
}

}  // namespace jfrdump

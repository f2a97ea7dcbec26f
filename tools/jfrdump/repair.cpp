// jfrdump repair: saves what it can of a damaged recording.
#include <fmt/format.h>

#include <memory>

#include <jfr/check.hpp>

#include "cli/messages.hpp"
#include "cli/output.hpp"
#include "cli/reading.hpp"
#include "commands.hpp"

namespace jfrdump {
namespace {

struct RepairArguments {
  cli::Source source{.path = {}, .limits = {}, .any_start = true};
  std::string output;
};

int run(const RepairArguments& arguments) {
  jfr::Result<jfr::Recording> recording = cli::open_recording(arguments.source);
  if (!recording) return cli::finish(recording.error());
  jfr::Repaired repaired;
  const jfr::Status written =
      cli::write_output({arguments.source.path}, arguments.output, cli::Content::binary,
                        [&](const jfr::Output& output) {
                          return cli::keep(jfr::repair(*recording, output), repaired);
                        });
  if (!written) return cli::finish(written);
  for (const std::string& change : repaired.changes) cli::tell("changed: " + change);
  for (const std::string& loss : repaired.losses) cli::tell("lost: " + loss);
  const char* outcome = repaired.changes.empty() ? "nothing was wrong" : "nothing was lost";
  cli::tell(fmt::format("wrote {} events to {}; {}", repaired.events, arguments.output,
                        repaired.losses.empty() ? outcome : "the rest is lost"));
  return repaired.losses.empty() ? cli::kExitDone : cli::kExitBadInput;
}

}  // namespace

cli::Command repair_command() {
  const auto arguments = std::make_shared<RepairArguments>();
  return {.name = "repair",
          .description = "Saves what it can of a damaged recording, as one that the JDK reads",
          .example = "jfrdump repair /tmp/2026_01_01_12_00_00_4242 -o saved.jfr",
          .options = {cli::file_argument(arguments->source, "IN"),
                      recording_output(arguments->output), cli::limit_option(arguments->source)},
          .run = [arguments] { return run(*arguments); }};
}

}  // namespace jfrdump

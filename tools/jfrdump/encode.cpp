// jfrdump encode: writes a recording from JSON.
#include <memory>

#include <jfr/rewrite.hpp>

#include "cli/files.hpp"
#include "cli/messages.hpp"
#include "cli/output.hpp"
#include "commands.hpp"

namespace jfrdump {
namespace {

struct EncodeArguments {
  std::string events;
  std::vector<std::string> schemas;
  std::string output;
};

jfr::Status run(const EncodeArguments& arguments) {
  std::vector<std::string> inputs = arguments.schemas;
  inputs.push_back(arguments.events);
  if (jfr::Status usable = cli::check_output(inputs, arguments.output, cli::Content::binary);
      !usable)
    return usable;
  const jfr::Result<jfr::Schema> schema = cli::read_schemas(arguments.schemas);
  return schema ? jfr::encode_json(arguments.events, *schema, arguments.output) : schema.error();
}

}  // namespace

cli::Command encode_command() {
  const auto arguments = std::make_shared<EncodeArguments>();
  return {.name = "encode",
          .description = "Writes a recording from the JSON that jfr2json prints",
          .example = "jfrdump encode --schema shop.json events.jsonl -o shop.jfr",
          .options = {{"EVENTS", &arguments->events,
                       "A JSON array or JSON Lines; - for standard input", "", true},
                      {"--schema", &arguments->schemas,
                       "Declares the types that are not built in; may be repeated", "FILE"},
                      recording_output(arguments->output)},
          .run = [arguments] { return cli::finish(run(*arguments)); }};
}

}  // namespace jfrdump

// jfrdump metadata: prints the types of a recording, or the built-in types.
#include <cstdint>
#include <memory>
#include <vector>

#include <jfr/print.hpp>
#include <jfr/rewrite.hpp>
#include <jfr/schema.hpp>
#include <jfr/writer.hpp>

#include "cli/messages.hpp"
#include "cli/reading.hpp"
#include "cli/standard_output.hpp"
#include "commands.hpp"

namespace jfrdump {
namespace {

struct MetadataArguments {
  cli::Source source;
  jfr::Filter filter;
  bool schema = false;
};

jfr::Status print(const MetadataArguments& arguments, jfr::Recording& recording) {
  if (!arguments.schema)
    return jfr::print_metadata(recording, arguments.filter, cli::write_standard_output);
  return cli::write_standard_output(
      jfr::format_schema(jfr::extract_schema(recording, arguments.filter)));
}

// Prints the built-in types by way of an empty recording that declares them.
jfr::Status print_builtin_types(const MetadataArguments& arguments) {
  std::vector<std::uint8_t> bytes;
  jfr::Result<jfr::Writer> writer = jfr::Writer::open([&](std::span<const std::uint8_t> chunk) {
    bytes.assign(chunk.begin(), chunk.end());
    return jfr::Status();
  });
  if (!writer) return writer.error();
  if (jfr::Status declared = writer->declare(jfr::builtin_schema()); !declared) return declared;
  if (jfr::Status closed = writer->close(); !closed) return closed;
  jfr::Result<jfr::Recording> recording = jfr::Recording::from_memory(bytes);
  return recording ? print(arguments, *recording) : recording.error();
}

int run(const MetadataArguments& arguments) {
  if (arguments.source.path.empty()) return cli::finish(print_builtin_types(arguments));
  return cli::with_recording(
      arguments.source, [&](jfr::Recording& recording) { return print(arguments, recording); });
}

}  // namespace

cli::Command metadata_command() {
  const auto arguments = std::make_shared<MetadataArguments>();
  cli::Command command{
      .name = "metadata",
      .description = "Prints the types of a recording, or without one the built-in types",
      .example = "jfrdump metadata --schema --events 'shop.*' app.jfr > shop.json",
      .options = {cli::file_argument(arguments->source),
                  cli::limit_option(arguments->source),
                  {"--schema", &arguments->schema, "As a JSON schema, for encode and jfrgen"}},
      .run = [arguments] { return run(*arguments); }};
  command.options.front().required = false;
  cli::add_type_filters(command.options, arguments->filter);
  return command;
}

}  // namespace jfrdump

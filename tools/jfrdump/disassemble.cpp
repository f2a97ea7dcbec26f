// jfrdump disassemble: splits a recording between its chunks.
#include <filesystem>
#include <memory>

#include <jfr/rewrite.hpp>

#include "cli/messages.hpp"
#include "cli/reading.hpp"
#include "commands.hpp"

namespace jfrdump {
namespace {

struct DisassembleArguments {
  cli::Source source;
  std::string folder;
  std::optional<std::size_t> max_chunks;
  std::string max_size;
};

jfr::Status split(const DisassembleArguments& arguments, jfr::Recording& recording) {
  jfr::DisassembleOptions options;
  if (!arguments.max_size.empty()) {
    const std::optional<std::uint64_t> size = cli::parse_size(arguments.max_size);
    if (!size)
      return cli::usage_error("--max-size takes a number of bytes, such as 50000000 or 50M");
    options = {.max_chunks = SIZE_MAX, .max_size = *size};
  }
  options.max_chunks = arguments.max_chunks.value_or(options.max_chunks);
  const auto paths = jfr::disassemble(
      recording,
      std::filesystem::path(arguments.folder) / cli::recording_stem(arguments.source.path),
      options);
  if (!paths) return paths.error();
  for (const std::string& path : *paths) cli::tell("wrote " + path);
  return {};
}

}  // namespace

cli::Command disassemble_command() {
  const auto arguments = std::make_shared<DisassembleArguments>();
  return {.name = "disassemble",
          .description = "Splits a recording into smaller ones, between chunks",
          .example = "jfrdump disassemble --max-chunks 1 app.jfr",
          .options = {cli::file_argument(arguments->source),
                      {"--output", &arguments->folder,
                       "An existing folder for the files (default: the current one)", "FOLDER"},
                      {"--max-chunks", &arguments->max_chunks,
                       "Chunks in each file (default: 5, unless --max-size is given)", "N"},
                      {"--max-size", &arguments->max_size,
                       "Bytes in each file, unless one chunk has more", "SIZE"},
                      cli::limit_option(arguments->source)},
          .run = [arguments] {
            return cli::with_recording(arguments->source, [&](jfr::Recording& recording) {
              return split(*arguments, recording);
            });
          }};
}

}  // namespace jfrdump

// jfrdump convert: writes a profile as collapsed stacks, for pprof, or as a flame graph.
#include <array>
#include <cctype>
#include <cstdint>
#include <memory>
#include <string_view>
#include <utility>

#include "commands.hpp"
#include "profiles.hpp"

namespace jfrdump {
namespace {

// In the order of the words of --format.
enum class ProfileFormat : std::uint8_t { collapsed, pprof, html };

constexpr auto kFormatEndings = std::to_array<std::pair<std::string_view, ProfileFormat>>({
    {".collapsed", ProfileFormat::collapsed},
    {".folded", ProfileFormat::collapsed},
    {".txt", ProfileFormat::collapsed},
    {".pb.gz", ProfileFormat::pprof},
    {".pprof.gz", ProfileFormat::pprof},
    {".pprof", ProfileFormat::pprof},
    {".prof", ProfileFormat::pprof},
    {".pb", ProfileFormat::pprof},
    {".html", ProfileFormat::html},
});

struct ConvertArguments {
  ProfileArguments profile;
  std::optional<std::size_t> format;
  std::string output = "-";
};

jfr::Result<ProfileFormat> format_of(const ConvertArguments& arguments) {
  if (arguments.format) return static_cast<ProfileFormat>(*arguments.format);
  std::string name = arguments.output;
  for (char& c : name) c = static_cast<char>(std::tolower(static_cast<unsigned char>(c)));
  if (name.ends_with(".zst")) name.resize(name.rfind('.'));
  for (const auto& [ending, format] : kFormatEndings) {
    if (name.ends_with(ending)) return format;
  }
  return cli::usage_error(
      "--format is required, unless the name given to -o ends in .collapsed, .folded, .txt, "
      ".pb.gz, .pprof or .html");
}

int run(const ConvertArguments& arguments) {
  const jfr::Result<ProfileFormat> format = format_of(arguments);
  if (!format) return cli::finish(format.error());
  const jfr::ProfileOptions options = arguments.profile.options();
  const cli::Content content =
      *format == ProfileFormat::pprof ? cli::Content::binary : cli::Content::text;
  return cli::with_recording(arguments.profile.source, [&](jfr::Recording& recording) {
    return write_profile(
        arguments.profile.source.paths, arguments.output, content, [&](const jfr::Output& output) {
          if (*format == ProfileFormat::html)
            return jfr::print_flame_graph(recording, nullptr, options, output);
          return (*format == ProfileFormat::pprof ? jfr::write_pprof : jfr::print_collapsed)(
              recording, options, output);
        });
  });
}

}  // namespace

cli::Command convert_command() {
  const auto arguments = std::make_shared<ConvertArguments>();
  cli::Command command{
      .name = "convert",
      .description = "Writes a profile as collapsed stacks or for pprof",
      .example = "jfrdump convert --profile alloc --leaf objectClass app.jfr -o alloc.pb.gz",
      .options = {{"--format",
                   cli::Option::Choice{&arguments->format, {"collapsed", "pprof", "html"}},
                   "What to write (default: by the ending of the output's name)"},
                  {"-o,--output", &arguments->output, "Where to (default: standard output)",
                   "FILE"}},
      .run = [arguments] { return run(*arguments); }};
  arguments->profile.add_to(command.options);
  return command;
}

}  // namespace jfrdump

// jfrdump scrub: copies a recording without some of its events, values or text.
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <filesystem>
#include <memory>
#include <sstream>

#include <jfr/rewrite.hpp>

#include "cli/messages.hpp"
#include "cli/output.hpp"
#include "cli/reading.hpp"
#include "commands.hpp"

namespace jfrdump {
namespace {

// One of the JDK's flags. Each use of it is a filter of its own.
struct ScrubFlag {
  const char* name;
  const char* help;
  std::vector<jfr::Filter> jfr::ScrubOptions::* side;
  std::vector<std::string> jfr::Filter::* part;
  std::vector<std::string> uses = {};
};

struct ScrubArguments {
  using Options = jfr::ScrubOptions;

  cli::Source source;
  std::string output;
  std::string output_option;
  Options options;
  std::array<ScrubFlag, 6> flags = {{
      {"--include-events", "Keeps only these event types", &Options::include, &jfr::Filter::events},
      {"--exclude-events", "Removes these event types", &Options::exclude, &jfr::Filter::events},
      {"--include-categories", "Keeps only these categories", &Options::include,
       &jfr::Filter::categories},
      {"--exclude-categories", "Removes these categories", &Options::exclude,
       &jfr::Filter::categories},
      {"--include-threads", "Keeps only events whose eventThread has such a Java name",
       &Options::include, &jfr::Filter::threads},
      {"--exclude-threads", "Removes events whose eventThread has such a Java name",
       &Options::exclude, &jfr::Filter::threads},
  }};
};

std::string scrubbed_name(const std::string& input) {
  const std::filesystem::path path(input.substr(0, input.find_last_not_of('/') + 1));
  return input == "-"
             ? input
             : (path.parent_path() / (cli::recording_stem(input) + "-scrubbed.jfr")).string();
}

void report(const jfr::Scrubbed& scrubbed, const jfr::ScrubOptions& options,
            const std::string& path) {
  std::uint64_t kept = 0;
  std::uint64_t removed = 0;
  for (const auto& [type, count] : scrubbed.events) {
    kept += count.kept;
    removed += count.removed;
    if (count.removed > 0)
      cli::tell(
          fmt::format("removed {} of {} {}", count.removed, count.removed + count.kept, type));
  }
  // Say so if nothing was removed, or a misspelt name would look like a successful scrub.
  if (removed == 0 && !options.exclude.empty())
    cli::tell("removed no events: nothing matches the exclusions, in which letter case counts");
  if (!scrubbed.redacted.empty())
    cli::tell(fmt::format("redacted {}", fmt::join(scrubbed.redacted, ", ")));
  else if (options.secrets || !options.redact_fields.empty())
    cli::tell("redacted no field: the copy has no event with one of them");
  for (const std::string& pattern : options.redact_patterns) {
    const bool matched = std::ranges::count(scrubbed.matched_patterns, pattern) > 0;
    cli::tell((matched ? "redacted the text that matches " : "redacted no text for ") + pattern);
  }
  for (const auto& [kind, types] : scrubbed.free_text)
    cli::tell(fmt::format("the copy still has {}, in {}", kind, fmt::join(types, ", ")));
  cli::tell(fmt::format("wrote {} events to {}", kept, path));
}

int run(ScrubArguments& arguments) {
  if (arguments.options.keep_jvm_flags && !arguments.options.secrets)
    return cli::finish(cli::usage_error("--keep-jvm-flags has a meaning only with --secrets"));
  if (!arguments.output.empty() && !arguments.output_option.empty())
    return cli::finish(cli::usage_error("give OUT or -o, not both"));
  std::string path = arguments.output + arguments.output_option;
  if (path.empty()) path = scrubbed_name(arguments.source.path);
  for (const ScrubFlag& flag : arguments.flags) {
    for (const std::string& use : flag.uses) {
      std::vector<std::string>& names = (arguments.options.*flag.side).emplace_back().*flag.part;
      std::istringstream list(use + ',');
      for (std::string name; std::getline(list, name, ',');) names.push_back(name);
    }
  }
  return cli::with_recording(arguments.source, [&](jfr::Recording& recording) {
    jfr::Scrubbed scrubbed;
    jfr::Status written = cli::write_output(
        {arguments.source.path}, path, cli::Content::binary, [&](const jfr::Output& output) {
          return cli::keep(jfr::scrub(recording, arguments.options, output), scrubbed);
        });
    if (!written) return written;
    report(scrubbed, arguments.options, path);
    return written;
  });
}

}  // namespace

cli::Command scrub_command() {
  const auto arguments = std::make_shared<ScrubArguments>();
  cli::Command command{
      .name = "scrub",
      .description = "Copies a recording without some of its events, values or text",
      .example =
          "jfrdump scrub --secrets --exclude-events 'jdk.Socket*' --from -5m app.jfr shared.jfr",
      .options =
          {cli::file_argument(arguments->source, "IN"),
           {"OUT", &arguments->output, "The copy; by default IN's name with -scrubbed"},
           {"-o,--output", &arguments->output_option, "The same as OUT", "FILE"},
           {"--secrets", &arguments->options.secrets,
            "Redacts environment variables, system properties, JVM arguments and command lines"},
           {"--keep-jvm-flags", &arguments->options.keep_jvm_flags,
            "With --secrets, keeps the JVM arguments that are only a switch or a number, such as "
            "-Xmx2g"},
           {"--redact", cli::Option::Commas{&arguments->options.redact_fields},
            "Redacts the values of these fields", "TYPE.FIELD"},
           {"--redact-pattern", &arguments->options.redact_patterns,
            "Redacts each match of a POSIX extended regular expression; may be repeated", "REGEX"}},
      .run = [arguments] { return run(*arguments); }};
  for (ScrubFlag& flag : arguments->flags)
    command.options.push_back({flag.name, &flag.uses, flag.help, "A,B"});
  cli::add_filters(command.options, arguments->options.filter);
  command.options.push_back(cli::limit_option(arguments->source));
  return command;
}

}  // namespace jfrdump

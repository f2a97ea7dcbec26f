// jfrdump validate: checks that recordings are well formed.
#include <algorithm>
#include <memory>

#include <jfr/check.hpp>

#include "cli/files.hpp"
#include "cli/messages.hpp"
#include "cli/reading.hpp"
#include "cli/standard_output.hpp"
#include "commands.hpp"

namespace jfrdump {
namespace {

struct ValidateArguments {
  std::vector<std::string> paths;
  cli::Source source{.path = {}, .limits = {}, .any_start = true};
  std::optional<std::size_t> format;
  std::vector<std::string> schemas;
  std::string explain;
  jfr::ValidateOptions options;
};

int run(ValidateArguments& arguments) {
  if (!arguments.explain.empty()) {
    const jfr::Result<std::string> text = jfr::explain_rule(arguments.explain);
    return cli::finish(text ? cli::write_standard_output(*text) : text.error());
  }
  if (arguments.paths.empty())
    return cli::finish(cli::usage_error("FILE is required. See jfrdump validate --help"));
  const jfr::Result<jfr::Schema> schema = cli::read_schemas(arguments.schemas);
  // Exit code 1 means that a recording is invalid, so a bad schema counts as a usage error.
  if (!schema) return cli::finish(cli::usage_error(schema.error().message));
  arguments.options.schema = *schema;

  int exit_code = cli::kExitDone;
  std::vector<jfr::Validation> validations;
  for (const std::string& path : arguments.paths) {
    arguments.source.path = path;
    jfr::Result<jfr::Recording> recording = cli::open_recording(arguments.source);
    if (!recording && recording.error().code == jfr::ErrorCode::invalid_argument)
      return cli::finish(recording.error());
    if (!recording) exit_code = std::max(exit_code, cli::finish(recording.error()));
    const jfr::Result<jfr::Validation> validation =
        recording ? jfr::validate(*recording, arguments.options)
                  : jfr::unreadable(path, recording.error());
    if (!validation) return cli::finish(validation.error());
    validations.push_back(*validation);
    if (!validation->valid) exit_code = std::max(exit_code, cli::kExitBadInput);
  }
  const auto format = static_cast<jfr::ReportFormat>(arguments.format.value_or(0));
  return std::max(exit_code,
                  cli::finish(cli::write_standard_output(jfr::format_report(validations, format))));
}

}  // namespace

cli::Command validate_command() {
  const auto arguments = std::make_shared<ValidateArguments>();
  return {
      .name = "validate",
      .description = "Checks that recordings are sound, and that other readers will read them",
      .example =
          "jfrdump validate --require 'jdk.StackTraceRequest>=100' --require 'failed<=5%' "
          "out/*.jfr",
      .options =
          {{"FILE", &arguments->paths, "Recordings or repository folders; - for standard input"},
           {"--format", cli::Option::Choice{&arguments->format, {"text", "json", "junit"}},
            "Of the report"},
           {"--strict", &arguments->options.strict, "Fails on warnings too"},
           {"--deny", cli::Option::Commas{&arguments->options.deny},
            "Fails on the warnings of these rules, also those that --strict lets pass", "RULE"},
           {"--allow", cli::Option::Commas{&arguments->options.allow},
            "Does not report these rules", "RULE"},
           {"--schema", &arguments->schemas, "Checks the types that it declares; may be repeated",
            "FILE"},
           {"--require", &arguments->options.require,
            "TYPE>=N; a bound on failed, biased, lost, lostEvents or truncated, as in failed<=5%; "
            "or one on an aggregate, as in p99(shop.Request.duration)<200ms; may be repeated",
            "EXPR"},
           {"--explain", &arguments->explain, "Describes a rule, or all, and reads no file",
            "RULE"},
           cli::limit_option(arguments->source)},
      .run = [arguments] { return run(*arguments); }};
}

}  // namespace jfrdump

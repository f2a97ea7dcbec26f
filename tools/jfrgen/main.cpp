// jfrgen: generates C++ structs and encoders from JSON schemas.
#include <string>
#include <vector>

#include <jfr/schema.hpp>

#include "base/whole_file.hpp"
#include "builtin_text.hpp"
#include "cli/command_line.hpp"
#include "cli/files.hpp"
#include "cli/messages.hpp"
#include "cli/standard_output.hpp"
#include "cpp_names.hpp"
#include "generator.hpp"

namespace {

struct Options {
  std::vector<std::string> schemas;
  std::string output = "-";
  std::string name_space = "events";
  std::string builtin_part;
};

jfr::Result<std::string> generate(const Options& options) {
  jfr::Schema builtin;
  for (const std::string_view text : jfrgen::kBuiltinSchemas) {
    const jfr::Result<jfr::Schema> part = jfr::parse_schema(text);
    if (!part) return part.error();
    builtin.insert(builtin.end(), part->begin(), part->end());
  }
  if (options.builtin_part == "header") return jfrgen::generate_builtin_header(builtin);
  if (options.builtin_part == "source") return jfrgen::generate_builtin_source(builtin);

  if (options.schemas.empty()) return cli::usage_error("SCHEMA is required. See jfrgen --help");
  if (!jfrgen::is_namespace_name(options.name_space)) {
    return cli::usage_error("--namespace: \"" + options.name_space +
                            "\" cannot name a C++ namespace");
  }
  const jfr::Result<jfr::Schema> schema = cli::read_schemas(options.schemas);
  if (!schema) return schema.error();
  return jfrgen::generate_header(*schema, builtin, options.name_space);
}

jfr::Status run(const Options& options) {
  if (jfr::Status distinct = cli::refuse_overwrite(options.schemas, options.output); !distinct)
    return distinct;
  const jfr::Result<std::string> text = generate(options);
  if (!text) return text.error();
  if (options.output == "-") return cli::write_standard_output(*text);
  jfr::detail::base::WholeFile file;
  jfr::Status written = file.open(options.output);
  if (written) written = file.write(jfr::detail::base::as_bytes(*text));
  return written ? file.commit() : written;
}

}  // namespace

int main(int argc, char** argv) {
  return cli::guarded("jfrgen", [&] {
    Options options;
    const cli::Command program{
        .name = "jfrgen",
        .description = "Generates C++ structs and encoders for the event types in a schema.",
        .example = "jfrgen --namespace shop shop.json -o shop_events.hpp",
        .options = {{"SCHEMA", &options.schemas, "JSON schemas, which may refer to each other"},
                    {"-o,--output", &options.output, "The header (default: standard output)",
                     "FILE"},
                    {"--namespace", &options.name_space, "For the structs (default: events)",
                     "NAME"},
                    {"--builtin", &options.builtin_part, ""}},  // for libjfr's own build
        .run = [&] { return cli::finish(run(options)); }};
    return cli::run(program, {}, {argv + 1, argv + argc});
  });
}

// jfrdump view: prints the JDK's views, and tables of any event type.
#include <memory>

#include <jfr/view.hpp>

#include "cli/messages.hpp"
#include "cli/reading.hpp"
#include "cli/standard_output.hpp"
#include "commands.hpp"

namespace jfrdump {
namespace {

struct ViewArguments {
  cli::Source source;
  jfr::ViewOptions options;
  std::optional<std::size_t> format;
  std::optional<std::size_t> width;
  std::optional<std::size_t> cell_height;
  std::optional<std::size_t> truncate;
};

std::string help_on_names() {
  constexpr std::size_t kLineLength = 68;
  std::string help = "An event type, or one of these views:";
  std::size_t line = kLineLength;
  for (const std::string& name : jfr::view_names()) {
    const bool fits = line + name.size() < kLineLength;
    help += (fits ? " " : "\n") + name;
    line = (fits ? line + 1 : 0) + name.size();
  }
  return help;
}

int run(ViewArguments& arguments) {
  if (arguments.width == 0U || arguments.cell_height == 0U)
    return cli::finish(cli::usage_error("--width and --cell-height must be at least 1"));
  jfr::ViewOptions& options = arguments.options;
  options.format = static_cast<jfr::ViewFormat>(arguments.format.value_or(0));
  options.width = arguments.width.value_or(0);
  options.max_width = cli::terminal_width();
  options.cell_height = arguments.cell_height.value_or(0);
  options.truncate_beginning = arguments.truncate == 0U;
  return cli::with_recording(arguments.source, [&](jfr::Recording& recording) {
    return jfr::print_view(recording, options, cli::write_standard_output);
  });
}

}  // namespace

cli::Command view_command() {
  using Choice = cli::Option::Choice;
  using Commas = cli::Option::Commas;
  const auto arguments = std::make_shared<ViewArguments>();
  jfr::ViewOptions& options = arguments->options;
  cli::Command command{
      .name = "view",
      .description =
          "Prints one of the JDK's views, or groups the events of a type by their fields",
      .example = "jfrdump view shop.Request --by path --show 'count,p99(duration)' app.jfr",
      .options =
          {{"VIEW", &options.name, help_on_names(), "", true, jfr::view_names()},
           cli::files_argument(arguments->source),
           {"--by", Commas{&options.by}, "Makes a row for each value of these fields", "FIELD,..."},
           {"--every", &options.every, "Makes a row for each interval, such as 1s", "DURATION"},
           {"--show", Commas{&options.show},
            "The columns: fields, count, and sum, avg, min, max, distinct or p50 to p99.9 of a "
            "field, as in p99(duration)",
            "LIST"},
           {"--sort", &options.sort, "The column that orders the rows; :asc or :desc may follow it",
            "COLUMN"},
           {"-n,--rows", &options.rows, "The most rows to show", "N"},
           {"--format", Choice{&arguments->format, {"table", "csv", "json"}},
            "CSV and JSON have raw values (default: table)"},
           {"--width", &arguments->width, "The width of a table in characters", "N"},
           {"--cell-height", &arguments->cell_height,
            "The most lines of a cell, or frames of a stack", "N"},
           {"--truncate", Choice{&arguments->truncate, {"beginning", "end"}},
            "What text loses if it does not fit (default: end)"},
           {"--verbose", &options.verbose, "Also says which events and fields a view is made of"},
           cli::limit_option(arguments->source)},
      .run = [arguments] { return run(*arguments); }};
  cli::add_filters(command.options, options.filter);
  return command;
}

}  // namespace jfrdump

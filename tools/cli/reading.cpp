// The options, the opening of the input and the problem report that reading commands share.
#include "cli/reading.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "cli/bus_error.hpp"
#include "cli/messages.hpp"
#include "read/limit_names.hpp"

namespace cli {
namespace {

using jfr::detail::read::limit_names;

// The input that a problem is in. The message starts with the name of its file.
std::string input_of(const jfr::Error& problem, const std::vector<std::string>& inputs) {
  for (const std::string& input : inputs) {
    const std::string folder = input.ends_with('/') ? input : input + '/';
    if (problem.message.starts_with(input + ':') || problem.message.starts_with(folder))
      return input;
  }
  return inputs.size() == 1 ? inputs[0] : "-";
}

}  // namespace

Option limit_option(Source& source) {
  return {"--limit", Option::Commas{&source.limits}, "Changes a limit on input: " + limit_names(),
          "NAME=N"};
}

Option file_argument(Source& source, const std::string& name) {
  return {name, &source.path,
          "A recording, which may be compressed; a repository folder; or - for standard input", "",
          true};
}

Option files_argument(Source& source) {
  return {"FILE", &source.paths,
          "Recordings, which may be compressed; repository folders; or - for standard input", "",
          true};
}

std::optional<std::uint64_t> parse_size(std::string_view text) {
  return jfr::detail::read::parse_limit(text);
}

jfr::Result<jfr::Limits> parse_limits(const Source& source) {
  jfr::Limits limits;
  for (std::string setting : source.limits) {
    std::erase(setting, ' ');
    const std::size_t equals = std::min(setting.find('='), setting.size());
    std::uint64_t* const limit = jfr::detail::read::find_limit(limits, setting.substr(0, equals));
    const std::optional<std::uint64_t> value = parse_size(setting.erase(0, equals + 1));
    if (limit == nullptr || !value)
      return usage_error("--limit takes NAME=N, such as chunk-size=8G; the names are " +
                         limit_names());
    *limit = *value;
  }
  return limits;
}

std::string recording_stem(const std::string& path) {
  std::string name = path.substr(0, path.find_last_not_of('/') + 1);
  name.erase(0, name.rfind('/') + 1);
  return path == "-" ? "recording"
                     : name.substr(0, std::min(name.rfind(".jfr"), name.rfind(".JFR")));
}

void add_type_filters(std::vector<Option>& options, jfr::Filter& filter) {
  options.push_back({"--events", Option::Commas{&filter.events},
                     "Event types by full or simple name, with * and ?", "A,B"});
  options.push_back({"--categories", Option::Commas{&filter.categories},
                     "Categories by name or initials, with * and ?", "A,B"});
}

void add_filters(std::vector<Option>& options, jfr::Filter& filter) {
  add_type_filters(options, filter);
  options.push_back({"--threads", Option::Commas{&filter.threads},
                     "Threads by Java or OS name, with * and ?", "A,B"});
  options.push_back({"--from", &filter.from,
                     "Events that start at TIME or later: 2026-01-01T12:00:00Z, 12:00:00, 30s from "
                     "the start, or -5m from the end",
                     "TIME"});
  options.push_back({"--to", &filter.to, "Events that start before TIME", "TIME"});
  options.push_back({"--overlap", &filter.overlap,
                     "Also the events that start before --from and last beyond it"});
  options.push_back({"--where", &filter.where,
                     "Events for which FIELD OP VALUE holds, as in duration>10ms or path~/api/*; "
                     "may be repeated",
                     "CONDITION"});
  options.push_back({"--frames", Option::Commas{&filter.frames},
                     "Events whose stack has such a method, with * and ?", "A,B"});
  options.push_back({"--no-frames", Option::Commas{&filter.no_frames},
                     "Events whose stack has no such method", "A,B"});
}

jfr::Result<jfr::Recording> open_recording(const Source& source) {
  const jfr::Result<jfr::Limits> limits = parse_limits(source);
  if (!limits) return limits.error();
  const std::vector<std::string> inputs = source.inputs();
  exit_on_bus_error(inputs.size() == 1 ? inputs[0] : "one of the inputs");
  return jfr::Recording::open_all(inputs, {.progress = show_progress,
                                           .limits = *limits,
                                           .any_start = source.any_start,
                                           .map_files = true});
}

int report_problems(const jfr::Recording& recording, const std::vector<std::string>& inputs) {
  for (const std::string& notice : recording.notices()) tell(notice);
  int exit_code = kExitDone;
  std::string damaged;
  for (const jfr::Error& problem : recording.problems()) {
    exit_code = std::max(exit_code, finish(problem));
    if (problem.code == jfr::ErrorCode::damaged && damaged.empty())
      damaged = input_of(problem, inputs);
  }
  if (!damaged.empty())
    tell(fmt::format("to save what can be saved: jfrdump repair {} -o fixed.jfr", damaged));
  return exit_code;
}

int with_recording(const Source& source, const std::function<jfr::Status(jfr::Recording&)>& job) {
  jfr::Result<jfr::Recording> recording = open_recording(source);
  if (!recording) return finish(recording.error());
  const int exit_code = finish(job(*recording));
  return std::max(exit_code, report_problems(*recording, source.inputs()));
}

}  // namespace cli

#include "jvm/jvm_options.hpp"

#include <algorithm>
#include <optional>
#include <string>
#include <utility>

namespace jfr::detail::jvm {
namespace {

Result<JvmOptions::Frames> frames_of(const config::Option& option) {
  const std::string word = config::lower_case(option.value);
  if (word == "samples") return JvmOptions::Frames::samples;
  if (word == "java") return JvmOptions::Frames::java;
  if (word == "all") return JvmOptions::Frames::all;
  return option.invalid("expected samples, java or all");
}

// Chooses the output as -XX:StartFlightRecording does.
Status choose_output(std::optional<bool> dump_on_exit, JvmOptions& options,
                     std::vector<config::Option>& rest) {
  const auto has = [&](std::string_view key) {
    return std::ranges::any_of(rest, [&](const config::Option& each) { return each.is(key); });
  };
  options.recorder.planned_duration = options.duration;
  options.recorder.dump_on_exit = dump_on_exit.value_or(true) || options.duration != 0;
  if (has("filename")) {
    if (options.recorder.dump_on_exit) return {};
    return Error{ErrorCode::invalid_argument,
                 "dumponexit=false: filename would never be written; add a duration, or leave one "
                 "of the two out"};
  }
  if (!has("repository") || dump_on_exit.value_or(false))
    rest.push_back({"filename", config::kDefaultFileName});
  return {};
}

// The agent itself handles these two.
bool is_event_source(const config::Option& option) {
  return option.is("alloc") || option.is("lock");
}

// Whether the user has said which stacks to record. Other options leave the agent's default on.
bool chooses_sampling(const config::Option& option) {
  const std::string value = config::lower_case(option.value);
  return (is_event_source(option) && value != "off") || option.is("settings") || option.is("cpu") ||
         option.is("wall") || (option.is("extension") && value == "true") ||
         config::lower_case(option.key).find("stacktracerequest") != std::string::npos;
}

// The JDK has many periodic events, and starts with a warning if it lacks one that is named.
bool is_period_of_other_event(const config::Option& option) {
  const std::string key = config::lower_case(option.key);
  return key.ends_with("#period") && !key.ends_with("executionsample#period");
}

Result<JvmOptions> parse_split_options(const std::vector<config::Option>& all, JvmOptions options,
                                       std::vector<std::string_view> keys) {
  keys.insert(keys.begin(),
              {"delay", "duration", "dumponexit", "extension", "exact", "ownwalker", "frames"});
  std::vector<config::Option> rest;
  std::optional<bool> dump_on_exit;
  for (const config::Option& option : all) {
    Status applied;
    if (option.is("delay"))
      applied = config::assign(option.nanos(), options.delay);
    else if (option.is("duration"))
      applied = config::assign(option.nanos(), options.duration);
    else if (option.is("dumponexit"))
      applied = config::assign(option.flag(), dump_on_exit.emplace());
    else if (option.is("extension"))
      applied = config::assign(option.flag(), options.extension);
    else if (option.is("exact"))
      applied = config::assign(option.flag(), options.exact);
    else if (option.is("ownwalker"))
      applied = config::assign(option.flag(), options.own_walker);
    else if (option.is("frames"))
      applied = config::assign(frames_of(option), options.frames);
    else
      rest.push_back(option);
    if (!applied) return applied.error();
  }
  Status parsed = choose_output(dump_on_exit, options, rest);
  if (parsed) {
    parsed = config::assign(config::parse_recorder_options(rest, keys, options.recorder),
                            options.recorder);
  }
  if (!parsed) return parsed.error();
  return options;
}

}  // namespace

Result<JvmOptions> parse_jvm_options(std::string_view text) {
  const Result<std::vector<config::Option>> all = config::split_options(text);
  if (!all) return all.error();
  JvmOptions defaults;
  defaults.is_for_other_agent = true;
  return parse_split_options(*all, std::move(defaults), {});
}

Result<JvmOptions> parse_agent_options(const std::vector<config::Option>& given,
                                       const config::Say& say) {
  JvmOptions defaults;
  defaults.recorder.say = say;
  defaults.recorder.avoids_locked_output = true;
  defaults.recorder.settings.sample_by_periods_in_files();
  std::vector<config::Option> options;
  if (std::ranges::none_of(given, chooses_sampling)) options.push_back({"cpu", "10ms"});
  for (const config::Option& option : given) {
    if (is_period_of_other_event(option))
      say(option.key + " has no effect: only jdk.ExecutionSample has a period");
    else if (!is_event_source(option))
      options.push_back(option);
  }
  return parse_split_options(options, std::move(defaults), {"alloc", "lock"});
}

}  // namespace jfr::detail::jvm

#include "jvm/jvm_options.hpp"

#include <array>

namespace jfr::detail::jvm {
namespace {

Result<JvmOptions::Frames> frames_of(const config::Option& option) {
  const std::string word = config::lower_case(option.value);
  if (word == "samples") return JvmOptions::Frames::samples;
  if (word == "java") return JvmOptions::Frames::java;
  if (word == "all") return JvmOptions::Frames::all;
  return option.invalid("expected samples, java or all");
}

}  // namespace

Result<JvmOptions> parse_jvm_options(std::string_view text) {
  static constexpr auto kKeys = std::to_array<std::string_view>(
      {"delay", "duration", "extension", "exact", "ownwalker", "frames"});
  const Result<std::vector<config::Option>> all = config::split_options(text);
  if (!all) return all.error();
  JvmOptions options;
  std::vector<config::Option> rest;
  bool has_output = false;
  for (const config::Option& option : *all) {
    Status applied;
    if (option.is("delay"))
      applied = config::assign(option.nanos(), options.delay);
    else if (option.is("duration"))
      applied = config::assign(option.nanos(), options.duration);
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
    has_output |= option.is("filename") || option.is("repository");
  }
  if (!has_output) rest.push_back({"filename", "libjfr-%p-%t.jfr"});
  const Status parsed =
      config::assign(config::parse_recorder_options(rest, kKeys), options.recorder);
  if (!parsed) return parsed.error();
  return options;
}

}  // namespace jfr::detail::jvm

#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "recorder/config/options.hpp"

namespace jfr::detail::jvm {

struct JvmOptions {
  /// Which stacks have the frames of native code and stubs.
  enum class Frames : std::uint8_t { samples, java, all };

  config::RecorderOptions recorder;
  std::int64_t delay = 0;
  std::int64_t duration = 0;  ///< 0 is until the JVM ends.
  /// It is opened by jfr_jvm_open, for an agent that may have callbacks of its own.
  bool is_for_other_agent = false;
  bool extension = false;
  bool exact = true;
  bool own_walker = true;
  Frames frames = Frames::samples;
};

Result<JvmOptions> parse_jvm_options(std::string_view text);
/// Parses the options of libjfr-agent.so, whose messages go to `say`. Unlike the library, the agent
/// samples the CPU by default, and takes another name if its output is locked. The options alloc
/// and lock are left to the caller.
Result<JvmOptions> parse_agent_options(const std::vector<config::Option>& given,
                                       const config::Say& say);

}  // namespace jfr::detail::jvm

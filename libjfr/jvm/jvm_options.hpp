#pragma once

#include <cstdint>
#include <string_view>

#include "recorder/config/options.hpp"

namespace jfr::detail::jvm {

struct JvmOptions {
  config::RecorderOptions recorder;
  std::int64_t delay = 0;
  std::int64_t duration = 0;  ///< 0 is until the JVM ends.
  bool extension = false;
  bool exact = true;
};

Result<JvmOptions> parse_jvm_options(std::string_view text);

}  // namespace jfr::detail::jvm

// Where messages for the user go: the `log` option.
#pragma once

#include <functional>
#include <string>
#include <string_view>

#include <jfr/result.hpp>

#include "recorder/config/option_text.hpp"

namespace jfr::detail::config {

/// Tells the user of trouble, in one line. Any thread may call it, but no signal handler.
using Say = std::function<void(std::string_view)>;

/// Returns a function that writes "SPEAKER: MESSAGE" to standard error. It raises no signal, and
/// drops a message that a full pipe does not take within a quarter of a second.
Say say_on_standard_error(std::string speaker);

/// Does the same for the value of a `log` option: stderr, off or a path. A file is opened for each
/// message and appended to. If that fails, the message goes to standard error.
Result<Say> open_log(const Option& option, std::string speaker);

}  // namespace jfr::detail::config

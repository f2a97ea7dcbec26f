#pragma once

#include <string_view>

#include <jfr/result.hpp>

namespace cli {

/// Keeps control characters from a terminal. If the reader has gone, it ends the program quietly.
jfr::Status write_standard_output(std::string_view text);

}  // namespace cli

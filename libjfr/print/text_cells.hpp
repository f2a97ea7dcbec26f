// Measures, cuts and wraps the text of a table's cells. A width counts the columns of a terminal.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

namespace jfr::detail::print {

/// Chinese, Japanese and Korean characters and emoji take two columns, and all others one.
std::size_t width_of(std::string_view text);

/// Text that is wider than `width` loses its end or its start, and gets "..." in that place.
std::string truncated(std::string text, std::size_t width, bool at_start);

/// Breaks text into lines that are full, without regard to its words. There is at least one line.
std::vector<std::string> wrapped(std::string_view text, std::size_t width);

}  // namespace jfr::detail::print

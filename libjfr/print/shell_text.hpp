// Writes parts of command lines, for people to paste into a shell.
#pragma once

#include <string>
#include <string_view>

#include <jfr/reader.hpp>

namespace jfr::detail::print {

/// One word that a shell takes literally. It is valid UTF-8 and has no control characters.
std::string shell_word(std::string_view text);
/// The options that give this filter.
std::string filter_text(const Filter& filter);

}  // namespace jfr::detail::print

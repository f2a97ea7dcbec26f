// Escapes decoded text for each kind of output.
#pragma once

#include <string>
#include <string_view>

#include "base/buffer.hpp"

namespace jfr::detail::print {

/// UTF-8 with "?" for a lone surrogate, as the JDK prints it.
void append_plain(base::Buffer& out, std::string_view text);
/// UTF-8 with "\u000a" for a line end or any other control character.
void append_one_line(base::Buffer& out, std::string_view text);
/// A quoted JSON string in valid UTF-8.
void append_json(base::Buffer& out, std::string_view text);
/// Like append_json(), but it also escapes "<", so that the text cannot end an HTML script element.
void append_script_json(base::Buffer& out, std::string_view text);
/// A quoted JSON string in ASCII, as the JDK spells it.
void append_jdk_json(base::Buffer& out, std::string_view text);
/// ASCII for an element or an attribute. What XML 1.0 cannot hold becomes U+FFFD.
void append_xml(base::Buffer& out, std::string_view text);

/// Returns what append_one_line() appends.
std::string one_line_text(std::string_view text);
/// Returns what append_json() appends.
std::string json_string(std::string_view text);

}  // namespace jfr::detail::print

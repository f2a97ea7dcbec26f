// Decoded text, made safe for each kind of output.
#pragma once

#include <string_view>

#include "format/buffer.hpp"

namespace jfr::detail {

/// UTF-8 with "?" for a lone surrogate, as the JDK prints it.
void append_plain(Buffer& out, std::string_view text);
/// UTF-8 with "\u000a" for a line end or any other control character.
void append_one_line(Buffer& out, std::string_view text);
/// A quoted JSON string in valid UTF-8.
void append_json(Buffer& out, std::string_view text);
/// The same without "<", so that it cannot end the script element that it is in.
void append_script_json(Buffer& out, std::string_view text);
/// A quoted JSON string in ASCII, as the JDK spells it.
void append_jdk_json(Buffer& out, std::string_view text);
/// ASCII for an element or an attribute. What XML 1.0 cannot hold becomes U+FFFD.
void append_xml(Buffer& out, std::string_view text);

}  // namespace jfr::detail

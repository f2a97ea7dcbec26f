// The format's six string encodings.
//
// A Java string may hold half a surrogate pair, and the JDK's JSON shows it. Decoded text is
// therefore UTF-8 in which a lone surrogate keeps its three bytes. Code that passes text out of the
// library must replace those.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

#include "base/internal_api.hpp"
#include "format/cursor.hpp"

namespace jfr::detail::format {

inline constexpr char32_t kReplacementCharacter = 0xFFFD;

constexpr bool is_surrogate(char32_t point) { return point >= 0xD800 && point <= 0xDFFF; }

JFR_INTERNAL_API bool is_ascii(std::string_view text);
JFR_INTERNAL_API bool is_valid_utf8(std::string_view text);
JFR_INTERNAL_API void append_code_point(std::string& out, char32_t point);

/// Removes the first code point from `text`, which is not empty. Malformed bytes give U+FFFD.
JFR_INTERNAL_API char32_t take_code_point(std::string_view& text);

/// Replaces each lone surrogate with `replacement`. The result is `text` itself, or a view of
/// `scratch`.
JFR_INTERNAL_API std::string_view without_surrogates(std::string_view text, char32_t replacement,
                                                     std::string& scratch);

/// Reads a string that is stored in place; null and pooled ones give empty text.
/// The result is a view of the cursor's bytes where it can be, else of `scratch`.
JFR_INTERNAL_API std::string_view read_string(Cursor& cursor, std::string& scratch);

inline void skip_string(Cursor& cursor) {
  switch (static_cast<wire::StringForm>(cursor.byte())) {
    case wire::StringForm::null:
    case wire::StringForm::empty:
      return;
    case wire::StringForm::pooled:
      cursor.varint();
      return;
    case wire::StringForm::utf8:
    case wire::StringForm::latin1:
      cursor.take(cursor.count());
      return;
    case wire::StringForm::utf16:
      for (std::size_t left = cursor.count(); left > 0; --left) cursor.varint();
      return;
  }
  cursor.fail(Fault::string_form);
}

}  // namespace jfr::detail::format

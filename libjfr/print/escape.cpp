#include "print/escape.hpp"

#include <array>
#include <cstdint>
#include <string>

#include "format/strings.hpp"
#include "print/numbers.hpp"

namespace jfr::detail::print {
namespace {

using ByteSet = std::array<bool, 256>;

// The set of printable ASCII characters without those in `special`.
constexpr ByteSet plain_but(std::string_view special) {
  ByteSet plain{};
  for (std::size_t c = ' '; c < 0x7f; ++c) plain[c] = true;
  for (const char c : special) plain[static_cast<std::uint8_t>(c)] = false;
  return plain;
}

template <class Escape>
void append_escaped(base::Buffer& out, std::string_view text, const ByteSet& plain, Escape escape) {
  for (;;) {
    std::size_t run = 0;
    while (run < text.size() && plain[static_cast<std::uint8_t>(text[run])]) ++run;
    out.append(text.substr(0, run));
    text.remove_prefix(run);
    if (text.empty()) return;
    escape(format::take_code_point(text));
  }
}

void append_unit_escape(base::Buffer& out, char32_t unit) {
  out.append("\\u");
  for (int shift = 12; shift >= 0; shift -= 4) out.append("0123456789abcdef"[unit >> shift & 0xf]);
}

bool append_short_escape(base::Buffer& out, char32_t point) {
  constexpr std::u32string_view kEscaped = U"\"\\/\b\f\n\r\t";
  constexpr std::string_view kLetters = "\"\\/bfnrt";
  const std::size_t found = kEscaped.find(point);
  if (found == std::u32string_view::npos) return false;
  out.append('\\');
  out.append(kLetters[found]);
  return true;
}

// An ASCII character gets here only if it needs an escape. U+2028 and U+2029 are escaped because
// some programs take them for line ends.
void append_unless_control(base::Buffer& out, char32_t point) {
  if (point < 0xA0 || point == 0x2028 || point == 0x2029) {
    append_unit_escape(out, point);
    return;
  }
  std::string bytes;
  format::append_code_point(bytes,
                            format::is_surrogate(point) ? format::kReplacementCharacter : point);
  out.append(bytes);
}

void append_quoted(base::Buffer& out, std::string_view text, const ByteSet& plain) {
  out.append('"');
  append_escaped(out, text, plain, [&](char32_t point) {
    if (!append_short_escape(out, point)) append_unless_control(out, point);
  });
  out.append('"');
}

}  // namespace

void append_plain(base::Buffer& out, std::string_view text) {
  std::string scratch;
  out.append(format::without_surrogates(text, '?', scratch));
}

void append_one_line(base::Buffer& out, std::string_view text) {
  static constexpr ByteSet kPlain = plain_but("");
  append_escaped(out, text, kPlain, [&](char32_t point) { append_unless_control(out, point); });
}

void append_json(base::Buffer& out, std::string_view text) {
  static constexpr ByteSet kPlain = plain_but("\"\\");
  append_quoted(out, text, kPlain);
}

void append_script_json(base::Buffer& out, std::string_view text) {
  static constexpr ByteSet kPlain = plain_but("\"\\<");
  append_quoted(out, text, kPlain);
}

void append_jdk_json(base::Buffer& out, std::string_view text) {
  static constexpr ByteSet kPlain = plain_but("\"\\/");
  out.append('"');
  append_escaped(out, text, kPlain, [&](char32_t point) {
    if (point == 0x7f) {
      out.append('\x7f');
    } else if (point > 0xFFFF) {
      append_unit_escape(out, 0xD800 + ((point - 0x10000) >> 10));
      append_unit_escape(out, 0xDC00 + (point & 0x3FF));
    } else if (!append_short_escape(out, point)) {
      append_unit_escape(out, point);
    }
  });
  out.append('"');
}

void append_xml(base::Buffer& out, std::string_view text) {
  static constexpr ByteSet kPlain = plain_but("\"&'<>");
  append_escaped(out, text, kPlain, [&](char32_t point) {
    switch (point) {
      case '"':
        out.append("&quot;");
        break;
      case '&':
        out.append("&amp;");
        break;
      case '\'':
        out.append("&apos;");
        break;
      case '<':
        out.append("&lt;");
        break;
      case '>':
        out.append("&gt;");
        break;
      case '\t':
      case '\n':
      case '\r':
      case 0x7f:
        out.append(static_cast<char>(point));
        break;
      default: {
        const bool illegal =
            point < ' ' || format::is_surrogate(point) || point == 0xFFFE || point == 0xFFFF;
        out.append("&#");
        append_integer(out, std::uint32_t{illegal ? format::kReplacementCharacter : point});
        out.append(';');
      }
    }
  });
}

std::string one_line_text(std::string_view text) {
  base::Buffer out;
  append_one_line(out, text);
  return std::string(out.text());
}

std::string json_string(std::string_view text) {
  base::Buffer out;
  append_json(out, text);
  return std::string(out.text());
}

}  // namespace jfr::detail::print

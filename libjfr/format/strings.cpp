// Decodes the format's strings, and validates and converts UTF-8.
#include "format/strings.hpp"

#include <array>
#include <cstring>

namespace jfr::detail::format {
namespace {

constexpr char32_t kMalformed = 0x110000;

// A malformed sequence ends at the first byte that cannot continue it, as in the JDK's decoder,
// so both give the same number of replacement characters.
char32_t take_sequence(std::string_view& text) {
  const auto lead = static_cast<std::uint8_t>(text.front());
  text.remove_prefix(1);
  if (lead < 0x80) return lead;
  if (lead < 0xC2 || lead > 0xF4) return kMalformed;
  const unsigned more = 1U + (lead >= 0xE0 ? 1U : 0U) + (lead >= 0xF0 ? 1U : 0U);
  unsigned low = 0x80;
  unsigned high = lead == 0xF4 ? 0x8F : 0xBF;
  if (lead == 0xE0) low = 0xA0;
  if (lead == 0xF0) low = 0x90;
  char32_t point = lead & (0x3FU >> more);
  for (unsigned i = 0; i < more; ++i, low = 0x80, high = 0xBF) {
    const unsigned next = text.empty() ? 0U : static_cast<std::uint8_t>(text.front());
    if (next < low || next > high) return kMalformed;
    point = point << 6 | (next & 0x3F);
    text.remove_prefix(1);
  }
  return point;
}

std::string_view recode(std::string_view text, char32_t for_surrogates, std::string& scratch) {
  std::string recoded;  // `text` may be a view of `scratch`
  while (!text.empty()) {
    const char32_t point = take_code_point(text);
    append_code_point(recoded, is_surrogate(point) ? for_surrogates : point);
  }
  scratch = std::move(recoded);
  return scratch;
}

std::string_view read_utf16(Cursor& cursor, std::string& scratch) {
  scratch.clear();
  std::size_t left = cursor.count();
  // An ASCII unit is its own varint, and the JDK writes most strings in this form.
  if (is_ascii(base::as_text({cursor.at(), left}))) return base::as_text(cursor.take(left));
  char32_t high = 0;
  for (; left > 0; --left) {
    const char32_t unit = static_cast<char16_t>(cursor.varint());
    if (high != 0 && unit >= 0xDC00 && unit <= 0xDFFF) {
      scratch.resize(scratch.size() - 3);  // remove the high surrogate, which is half of a pair
      append_code_point(scratch, 0x10000 + ((high - 0xD800) << 10) + (unit - 0xDC00));
    } else {
      append_code_point(scratch, unit);
    }
    high = unit >= 0xD800 && unit <= 0xDBFF ? unit : 0;
  }
  return scratch;
}

}  // namespace

bool is_ascii(std::string_view text) {
  std::uint64_t bits = 0;
  for (std::uint64_t word = 0; text.size() >= sizeof word; text.remove_prefix(sizeof word)) {
    std::memcpy(&word, text.data(), sizeof word);
    bits |= word;
  }
  for (const char character : text) bits |= static_cast<std::uint8_t>(character);
  return (bits & 0x8080808080808080) == 0;
}

bool is_valid_utf8(std::string_view text) {
  if (is_ascii(text)) return true;
  while (!text.empty()) {
    const char32_t point = take_sequence(text);
    if (point == kMalformed || is_surrogate(point)) return false;
  }
  return true;
}

void append_code_point(std::string& out, char32_t point) {
  static constexpr std::array<char32_t, 4> kLead = {0, 0xC0, 0xE0, 0xF0};
  unsigned more = 0;
  for (const char32_t limit : {0x80U, 0x800U, 0x10000U}) more += point >= limit ? 1 : 0;
  out += static_cast<char>(kLead[more] | point >> (6 * more));
  while (more-- > 0) out += static_cast<char>(0x80 | (point >> (6 * more) & 0x3F));
}

char32_t take_code_point(std::string_view& text) {
  const char32_t point = take_sequence(text);
  return point == kMalformed ? kReplacementCharacter : point;
}

std::string_view without_surrogates(std::string_view text, char32_t replacement,
                                    std::string& scratch) {
  return text.find('\xED') == std::string_view::npos ? text : recode(text, replacement, scratch);
}

std::string_view read_string(Cursor& cursor, std::string& scratch) {
  switch (static_cast<wire::StringForm>(cursor.byte())) {
    case wire::StringForm::null:
    case wire::StringForm::empty:
      return {};
    case wire::StringForm::pooled:
      cursor.varint();
      return {};
    case wire::StringForm::utf16:
      return read_utf16(cursor, scratch);
    case wire::StringForm::utf8: {
      const std::string_view text = base::as_text(cursor.take(cursor.count()));
      return is_valid_utf8(text) ? text : recode(text, kReplacementCharacter, scratch);
    }
    case wire::StringForm::latin1: {
      const base::Bytes bytes = cursor.take(cursor.count());
      if (is_ascii(base::as_text(bytes))) return base::as_text(bytes);
      scratch.clear();
      for (const std::uint8_t byte : bytes) append_code_point(scratch, byte);
      return scratch;
    }
  }
  cursor.fail(Fault::string_form);
  return {};
}

}  // namespace jfr::detail::format

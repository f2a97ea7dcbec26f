#include "unwind/names.hpp"

#include <charconv>

namespace jfr::detail::unwind {

std::string readable_name(std::string_view symbol) {
  // Rust's older symbols look like C++'s, and have dots of their own.
  std::optional<std::string> name = rust_legacy_name(symbol);
  // A suffix such as ".isra.0", ".cold" or "@GLIBC_2.34" marks a copy or a part of one function.
  const std::string plain(symbol.substr(0, symbol.find_first_of(".@", 1)));
  if (!name) name = rust_v0_name(plain);
  if (!name) name = cpp_name(plain);
  std::string result = name.value_or(plain);
  if (result.size() > kMaxFunctionName) {
    std::size_t end = kMaxFunctionName;
    while (end > 0 && (result[end] & 0xc0) == 0x80) --end;  // not inside a UTF-8 sequence
    result.resize(end);
  }
  return result;
}

std::string_view take_counted_name(std::string_view& text) {
  std::size_t length = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), length);
  const std::string_view rest = text.substr(static_cast<std::size_t>(end - text.data()));
  if (error != std::errc() || length == 0 || length > rest.size()) return {};
  text = rest.substr(length);
  return rest.substr(0, length);
}

void append_code_point(std::string& text, char32_t code) {
  if (code > 0x10ffff || (code >= 0xd800 && code < 0xe000)) code = 0xfffd;
  const int more = code < 0x80 ? 0 : code < 0x800 ? 1 : code < 0x10000 ? 2 : 3;
  text += static_cast<char>(more == 0 ? code : (0xff80U >> more) | (code >> (6 * more)));
  for (int i = more; i-- > 0;) text += static_cast<char>(0x80 | ((code >> (6 * i)) & 0x3f));
}

}  // namespace jfr::detail::unwind

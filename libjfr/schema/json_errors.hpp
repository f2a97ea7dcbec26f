// Shortens the JSON library's error messages.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>

namespace jfr::detail::schema {

inline constexpr std::string_view kUtf16Advice = "the file is UTF-16; save it as UTF-8";

inline bool looks_like_utf16(std::string_view start) {
  return start.starts_with("\xFF\xFE") || start.starts_with("\xFE\xFF");
}

/// Returns the message without the library's error number and position, cut to the length of a
/// line.
inline std::string json_cause(std::string_view message) {
  const std::size_t dash = message.find(" - ");
  message.remove_prefix(dash != std::string_view::npos ? dash + 3 : message.find(' ') + 1);
  return std::string(message.substr(0, 200));
}

}  // namespace jfr::detail::schema

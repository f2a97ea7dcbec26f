#include "print/text_cells.hpp"

#include <algorithm>
#include <array>
#include <utility>

#include "format/strings.hpp"

namespace jfr::detail::print {
namespace {

// Removes the first character from `text`, and returns its width.
std::size_t take_character(std::string_view& text) {
  if (static_cast<unsigned char>(text.front()) < 0x80) {
    text.remove_prefix(1);
    return 1;
  }
  constexpr auto kWide = std::to_array<std::pair<char32_t, char32_t>>({{0x1100, 0x115F},
                                                                       {0x2E80, 0xA4CF},
                                                                       {0xAC00, 0xD7A3},
                                                                       {0xF900, 0xFAFF},
                                                                       {0xFE30, 0xFE6F},
                                                                       {0xFF00, 0xFF60},
                                                                       {0xFFE0, 0xFFE6},
                                                                       {0x1F300, 0x1FAFF},
                                                                       {0x20000, 0x3FFFD}});
  const char32_t point = format::take_code_point(text);
  const auto has_point = [&](const auto& range) {
    return point >= range.first && point <= range.second;
  };
  return std::ranges::any_of(kWide, has_point) ? 2 : 1;
}

// The longest start of `text` that is no wider than `width`.
std::string_view start_of(std::string_view text, std::size_t width) {
  std::size_t size = 0;
  std::size_t used = 0;
  for (std::string_view rest = text; !rest.empty(); size = text.size() - rest.size()) {
    used += take_character(rest);
    if (used > width) break;
  }
  return text.substr(0, size);
}

}  // namespace

std::size_t width_of(std::string_view text) {
  std::size_t width = 0;
  while (!text.empty()) width += take_character(text);
  return width;
}

std::string truncated(std::string text, std::size_t width, bool at_start) {
  std::size_t has = width_of(text);
  if (has <= width) return text;
  const std::string dots(std::min<std::size_t>(width, 3), '.');
  if (!at_start) return std::string(start_of(text, width - dots.size())) + dots;
  std::string_view rest = text;
  while (has > width - dots.size()) has -= take_character(rest);
  return dots + std::string(rest);
}

std::vector<std::string> wrapped(std::string_view text, std::size_t width) {
  std::vector<std::string> lines;
  // Any character fits into two columns, so each line takes some text.
  while (!text.empty() || lines.empty())
    text.remove_prefix(lines.emplace_back(start_of(text, std::max<std::size_t>(width, 2))).size());
  return lines;
}

}  // namespace jfr::detail::print

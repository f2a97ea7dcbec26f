#include "print/shell_text.hpp"

#include <fmt/format.h>

#include <vector>

#include "print/escape.hpp"

namespace jfr::detail::print {
namespace {

// The quotes $'...' of bash, zsh and POSIX 2024 can spell any byte.
std::string with_escapes(std::string_view text) {
  std::string word = "$'";
  for (const char each : text) {
    if (each >= ' ' && each <= '~' && each != '\'' && each != '\\')
      word += each;
    else
      word += fmt::format("\\{:03o}", static_cast<unsigned char>(each));
  }
  return word + "'";
}

}  // namespace

std::string shell_word(std::string_view text) {
  constexpr std::string_view kPlain =
      "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+.,/:@";
  if (!text.empty() && text.find_first_not_of(kPlain) == std::string_view::npos)
    return std::string(text);
  if (one_line_text(text) != text) return with_escapes(text);
  std::string word = "'";
  for (const char each : text) word += each == '\'' ? std::string("'\\''") : std::string(1, each);
  return word + "'";
}

std::string filter_text(const Filter& filter) {
  std::vector<std::string> words;
  const auto add = [&](std::string_view option, const std::string& value) {
    if (!value.empty()) words.push_back(fmt::format("{} {}", option, shell_word(value)));
  };
  const auto add_list = [&](std::string_view option, const std::vector<std::string>& items) {
    add(option, fmt::format("{}", fmt::join(items, ",")));
  };
  add_list("--events", filter.events);
  add_list("--categories", filter.categories);
  add_list("--threads", filter.threads);
  for (const std::string& condition : filter.where) add("--where", condition);
  add_list("--frames", filter.frames);
  add_list("--no-frames", filter.no_frames);
  add("--from", filter.from);
  add("--to", filter.to);
  return fmt::format("{}", fmt::join(words, " "));
}

}  // namespace jfr::detail::print

// Rust's older symbols are C++ nested names, "_ZN...E". The last part is a hash, and punctuation is
// spelled as "$LT$", "$u20$" and the like.
#include <array>
#include <charconv>
#include <cstdint>
#include <utility>

#include "unwind/names.hpp"

namespace jfr::detail::unwind {
namespace {

bool is_rust_hash(std::string_view part) {
  return part.size() == 17 && part[0] == 'h' &&
         part.find_first_not_of("0123456789abcdef", 1) == std::string_view::npos;
}

// Gives the character that "$CODE$" stands for, or 0.
char32_t escaped_character(std::string_view code) {
  static constexpr auto kNamed = std::to_array<std::pair<std::string_view, char32_t>>({
      {"LT", '<'},
      {"GT", '>'},
      {"LP", '('},
      {"RP", ')'},
      {"RF", '&'},
      {"BP", '*'},
      {"SP", '@'},
      {"C", ','},
  });
  for (const auto& [name, character] : kNamed) {
    if (code == name) return character;
  }
  std::uint32_t number = 0;
  if (code.starts_with('u'))
    std::from_chars(code.data() + 1, code.data() + code.size(), number, 16);
  return number;
}

void append_unescaped(std::string& name, std::string_view part) {
  if (part.starts_with("_$")) part.remove_prefix(1);
  while (!part.empty()) {
    const std::size_t end = part[0] == '$' ? part.find('$', 1) : std::string_view::npos;
    const char32_t escaped =
        end == std::string_view::npos ? 0 : escaped_character(part.substr(1, end - 1));
    if (escaped != 0) {
      append_code_point(name, escaped);
      part.remove_prefix(end + 1);
    } else if (part.starts_with("..")) {
      name += "::";
      part.remove_prefix(2);
    } else {
      name += part.starts_with(".$GT$") ? '-' : part[0];
      part.remove_prefix(1);
    }
  }
}

// Arguments follow a name directly. Other angle brackets hold a type, as in "<T as Trait>::f".
std::string with_short_arguments(std::string_view name) {
  std::string result;
  for (std::size_t at = 0; at < name.size(); ++at) {
    if (name[at] != '<' || at == 0 || std::string_view(":< (&[").find(name[at - 1]) != name.npos) {
      result += name[at];
      continue;
    }
    const std::size_t start = at;
    for (int open = 0; at < name.size(); ++at) {
      if (name[at] == '<') ++open;
      if (name[at] == '>' && name[at - 1] != '-' && --open == 0) break;
    }
    result += at - start - 1 <= kMaxArgumentsLength ? name.substr(start, at - start + 1) : "<...>";
  }
  return result;
}

}  // namespace

std::optional<std::string> rust_legacy_name(std::string_view symbol) {
  if (!symbol.starts_with("_ZN")) return std::nullopt;
  symbol.remove_prefix(3);
  std::string name;
  for (std::string_view part; !(part = take_counted_name(symbol)).empty();) {
    if (is_rust_hash(part) && !name.empty() && (symbol == "E" || symbol.starts_with("E.")))
      return with_short_arguments(name);
    if (!name.empty()) name += "::";
    append_unescaped(name, part);
  }
  return std::nullopt;
}

}  // namespace jfr::detail::unwind

#include "scan/patterns.hpp"

#include <algorithm>

#include "base/text.hpp"
#include "format/strings.hpp"
#include "model/names.hpp"

namespace jfr::detail::scan {
namespace {

// Returns "JVM" for "Java Virtual Machine".
std::string initials(std::string_view name) {
  std::string letters;
  char before = ' ';
  for (const char c : name) {
    if (before == ' ' && c >= 'A' && c <= 'Z') letters += c;
    before = c;
  }
  return letters;
}

// Removes the first UTF-8 character from `text`, which is not empty.
void drop_character(std::string_view& text) {
  if (static_cast<unsigned char>(text.front()) < 0x80)
    text.remove_prefix(1);
  else
    format::take_code_point(text);
}

// fnmatch() cannot be used, since the host's locale decides whether its ? is a byte or a character.
// After a mismatch, the latest * takes one more character. An earlier * never has to.
bool matches_glob(std::string_view glob, std::string_view name) {
  bool has_star = false;
  std::string_view glob_after_star;
  std::string_view name_after_star;
  while (!name.empty()) {
    if (glob.starts_with('*')) {
      glob.remove_prefix(1);
      if (glob.empty()) return true;
      has_star = true;
      glob_after_star = glob;
      name_after_star = name;
    } else if (glob.starts_with('?')) {
      glob.remove_prefix(1);
      drop_character(name);
    } else if (glob.starts_with(name.front())) {
      glob.remove_prefix(1);
      name.remove_prefix(1);
    } else if (has_star) {
      drop_character(name_after_star);
      glob = glob_after_star;
      name = name_after_star;
    } else {
      return false;
    }
  }
  return glob.find_first_not_of('*') == std::string_view::npos;
}

}  // namespace

Patterns::Patterns(const std::vector<std::string>& patterns) {
  for (const std::string& pattern : patterns) globs_.emplace_back(base::trimmed(pattern));
}

bool Patterns::match(std::string_view name) const {
  return std::ranges::any_of(globs_,
                             [&](const std::string& glob) { return matches_glob(glob, name); });
}

bool Patterns::match_method(std::string_view name, std::string_view parameters) const {
  return std::ranges::any_of(globs_, [&](const std::string& glob) {
    return matches_glob(glob, name) || (glob.find('(') != std::string::npos &&
                                        matches_glob(glob, std::string(name).append(parameters)));
  });
}

bool Patterns::match_type(std::string_view type_name) const {
  return match(type_name) || match(model::simple_name(type_name));
}

bool Patterns::match_category(const Type& type) const {
  const auto named = [&](const std::string& category) {
    return match(category) ||
           (category.find(' ') != std::string::npos && match(initials(category)));
  };
  return std::ranges::any_of(model::values_of(find_annotation(type.annotations, model::kCategory)),
                             named);
}

}  // namespace jfr::detail::scan

#include "scan/patterns.hpp"

#include <fnmatch.h>

#include <algorithm>

#include "base/text.hpp"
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

}  // namespace

// Brackets are escaped, since there are names such as "worker[1]" and "byte[]".
Patterns::Patterns(const std::vector<std::string>& patterns) {
  for (const std::string& pattern : patterns) {
    std::string& glob = globs_.emplace_back();
    for (const char c : base::trimmed(pattern)) {
      if (c == '[' || c == '\\') glob += '\\';
      glob += c;
    }
  }
}

bool Patterns::match(std::string_view name) const {
  const std::string terminated(name);
  return std::ranges::any_of(globs_, [&](const std::string& glob) {
    return ::fnmatch(glob.c_str(), terminated.c_str(), 0) == 0;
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

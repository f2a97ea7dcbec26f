// Matches names against the patterns of a filter.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include <jfr/reader.hpp>

namespace jfr::detail::scan {

/// A list of patterns, in which only * and ? are special. A ? stands for one UTF-8 character.
class Patterns {
 public:
  Patterns() = default;
  /// Spaces around a pattern are ignored.
  explicit Patterns(const std::vector<std::string>& patterns);

  bool empty() const { return globs_.empty(); }
  /// Whether any of the patterns matches all of `name`.
  bool match(std::string_view name) const;
  /// Whether one matches a method's name. A pattern with a parenthesis may also match the name
  /// followed by `parameters`.
  bool match_method(std::string_view name, std::string_view parameters) const;
  /// Whether one matches a type's full or simple name.
  bool match_type(std::string_view type_name) const;
  /// Whether one matches a category of the type, or its initials.
  bool match_category(const Type& type) const;

 private:
  std::vector<std::string> globs_;
};

/// Whether a type's full or simple name fits a pattern with * and ?.
inline bool names_type(const std::string& pattern, const std::string& type_name) {
  return Patterns({pattern}).match_type(type_name);
}

/// The part of a Filter that depends only on an event's type.
class TypeSelection {
 public:
  explicit TypeSelection(const Filter& filter)
      : events_(filter.events), categories_(filter.categories) {}

  bool everything() const { return events_.empty() && categories_.empty(); }
  bool accepts(const Type& type) const {
    return (events_.empty() || events_.match_type(type.name)) &&
           (categories_.empty() || categories_.match_category(type));
  }

 private:
  Patterns events_;
  Patterns categories_;
};

}  // namespace jfr::detail::scan

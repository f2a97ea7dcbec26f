// Finds the names in a filter that fit no type of a recording, and suggests the nearest that do.
#pragma once

#include <optional>
#include <set>
#include <span>
#include <string>
#include <vector>

#include <jfr/reader.hpp>

#include "scan/condition.hpp"
#include "scan/patterns.hpp"

namespace jfr::detail::scan {

/// Call see() for each type of each chunk, and then unknown_names() and check_fields() for the
/// result. The class is not thread-safe.
class NameCheck {
 public:
  /// The conditions must outlive it.
  NameCheck(const Filter& filter, std::span<const Condition> conditions);

  void see(const model::Layout& type);
  /// Whether every name has been found, so that further types change nothing.
  bool done() const { return events_.empty() && categories_.empty() && fields_found(); }
  bool fields_found() const { return fields_.empty(); }

  /// A message for each event type and category that matches nothing.
  std::vector<std::string> unknown_names() const;
  /// Fails if a condition suits none of the selected types.
  Status check_fields() const;

 private:
  struct Name {
    std::string typed;
    Patterns pattern;
  };
  struct Field {
    const Condition* condition;
    /// Why the condition does not suit the first type that has its field.
    std::optional<Error> mismatch = std::nullopt;
    std::set<std::string> others = {};
  };

  TypeSelection selection_;
  bool any_selected_ = false;
  // These three have what has not been found yet.
  std::vector<Name> events_;
  std::vector<Name> categories_;
  std::vector<Field> fields_;
  std::set<std::string> known_events_;
  std::set<std::string> known_categories_;
};

}  // namespace jfr::detail::scan

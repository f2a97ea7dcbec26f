// Finds the flaws in a chunk's types, and returns equivalent types without them. The validator
// reports the flaws and the transcoder writes the mended types, so the two cannot disagree.
#pragma once

#include <cstddef>
#include <cstdint>
#include <deque>
#include <functional>
#include <string>
#include <vector>

#include "model/type_table.hpp"

namespace jfr::detail::model {

enum class TypeFlaw : std::uint8_t {
  duplicate_id,
  undefined_type,
  recursive_type,
  too_large,
  invalid_name,
  invalid_shape,
  duplicate_field,
  start_time,
  duration,
  field_type,
  invalid_annotation,
  content_type,
  schema_mismatch,
  inline_simple,
};

using FlawListener =
    std::function<void(TypeFlaw flaw, const std::string& type, const std::string& message)>;

struct MendedType {
  /// Where a field's values come from.
  struct Link {
    const Slot* source = nullptr;  ///< Null for a field that was added.
    bool blank = false;            ///< Whether the source's values are dropped.
    std::size_t type = 0;  ///< The position of the field's type in the result of mend_types().
  };

  const Layout* source = nullptr;  ///< Null for a type that was added.
  Type type;
  std::vector<Link> links;  ///< One for each of type.fields.
};

/// Types whose values cannot be decoded are left out. Events that have the field `stack_beside`, if
/// that is not empty, get a stackTrace too.
std::deque<MendedType> mend_types(const TypeTable& types, const FlawListener& listener,
                                  const std::string& stack_beside = {});

/// The built-in types, as a writer declares them.
const TypeTable& builtin_types();

/// Returns why `given` cannot be read as `wanted`, or empty text if it can.
std::string field_mismatch(const Field* given, const Field& wanted);

}  // namespace jfr::detail::model

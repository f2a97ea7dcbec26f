// The table of the fields whose text may tell something private, and of what kind that text is.
#pragma once

#include <span>
#include <string_view>

#include "model/type_table.hpp"

namespace jfr::detail::rewrite {

/// The type is given by its simple name, which is the same in format 1.0.
struct TextField {
  std::string_view type;
  std::string_view field;
  std::string_view kind;  ///< Such as "file paths".
};

/// The fields that ScrubOptions::secrets redacts.
std::span<const TextField> secret_fields();

/// Whether a field has strings, other than the names of threads, classes and methods.
bool holds_text(const model::Slot& field);
/// The kind of text in such a field of an event type. It is empty for the words that a JVM or a
/// profiler writes about itself.
std::string_view kind_of_text(std::string_view type, std::string_view field);

}  // namespace jfr::detail::rewrite

// Adds a schema's types to a type table, after checking the rules that keep other readers from
// crashing.
#pragma once

#include <string_view>

#include <jfr/model.hpp>
#include <jfr/result.hpp>

#include "base/internal_api.hpp"
#include "model/type_table.hpp"

namespace jfr::detail::model {

/// Checks `schema`, then adds its types to `table` with the types of `builtin` that they need.
/// A type that the table has already must come with the same fields. A failure adds nothing.
///
/// It supplies what follows from the format: an event's startTime, the units of startTime and
/// duration, and `pooled` on fields whose type is one of the JDK's constant types. A pooled string
/// becomes a jdk.types.Symbol.
JFR_INTERNAL_API Status declare(TypeTable& table, const Schema& schema, const Schema& builtin);

/// Whether values of the two types have the same encoding and the same meaning.
JFR_INTERNAL_API bool same_encoding(const Type& one, const Type& other);

JFR_INTERNAL_API const Type* find_type(const Schema& schema, std::string_view name);

}  // namespace jfr::detail::model

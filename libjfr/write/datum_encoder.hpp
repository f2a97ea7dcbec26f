// Encodes values of types that are known only at run time. It writes the same bytes as the
// generated encoders.
#pragma once

#include <jfr/datum.hpp>
#include <jfr/result.hpp>

#include "base/buffer.hpp"
#include "base/internal_api.hpp"
#include "model/type_table.hpp"
#include "write/constant_pools.hpp"

namespace jfr::detail::write {

/// Chooses among the event types that share the name of `first`. It prefers the one with exactly
/// these fields, then the first that has them all, and otherwise returns `first`.
JFR_INTERNAL_API const model::Layout& shape_for(const model::Layout& first, const Fields& fields);

/// Appends all of a type's fields. An event that lacks a startTime gets kNow.
Status encode_fields(const model::Layout& type, const Fields& fields, ConstantPools& pools,
                     base::Buffer& out);

Result<Key> intern_datum(const model::Layout& type, const Datum& value, ConstantPools& pools);

}  // namespace jfr::detail::write

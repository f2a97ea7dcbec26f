// The run-time route from values to bytes. It gives the bytes that generated encoders give.
#pragma once

#include <jfr/datum.hpp>
#include <jfr/result.hpp>

#include "base/buffer.hpp"
#include "base/internal_api.hpp"
#include "model/type_table.hpp"
#include "write/constant_pools.hpp"

namespace jfr::detail::write {

/// Of an event type and its namesakes, the one that has just these fields; else the first that has
/// them all; else `first`.
JFR_INTERNAL_API const model::Layout& shape_for(const model::Layout& first, const Fields& fields);

/// Appends all of a type's fields. An event that lacks a startTime gets kNow.
Status encode_fields(const model::Layout& type, const Fields& fields, ConstantPools& pools,
                     base::Buffer& out);

Result<Key> intern_datum(const model::Layout& type, const Datum& value, ConstantPools& pools);

}  // namespace jfr::detail::write

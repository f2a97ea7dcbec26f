// Converts JSON values to the writer's values. It is the inverse of print/json_renderer.cpp.
#pragma once

#include <cstdint>
#include <optional>

#include <jfr/datum.hpp>
#include <jfr/result.hpp>

#include "model/type_table.hpp"

namespace jfr::detail::import {

/// Converts an event's values from the form of `jfr2json` to the form that Writer::write() takes. A
/// value that only has the wrong type is left for the writer to refuse.
///
/// Ticks are nanoseconds from `origin_nanos`, which the first timestamp sets if it is not set yet.
Status from_json_values(const model::Layout& event, Fields& values,
                        std::optional<std::int64_t>& origin_nanos);

}  // namespace jfr::detail::import

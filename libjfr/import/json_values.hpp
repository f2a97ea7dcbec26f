// The inverse of render/json_renderer.cpp.
#pragma once

#include <cstdint>
#include <optional>

#include <jfr/datum.hpp>
#include <jfr/result.hpp>

#include "model/type_table.hpp"

namespace jfr::detail::import {

/// Rewrites an event's values from the spelling of `jfr2json` to what Writer::write() takes.
/// What is merely of the wrong type is left for the writer to refuse.
///
/// Ticks are nanoseconds from `origin_nanos`, which the first timestamp sets if it is not set yet.
Status from_json_values(const model::Layout& event, Fields& values,
                        std::optional<std::int64_t>& origin_nanos);

}  // namespace jfr::detail::import

// The rules on a chunk's events.
#pragma once

#include "check/findings.hpp"
#include "check/requirements.hpp"

namespace jfr::detail::check {

/// Checks those among `records`, which start with a record of the chunk. It needs nothing of
/// check_constants(), so the two can run at once.
Census check_events(const read::Chunk& chunk, base::Bytes records, Findings& findings);

}  // namespace jfr::detail::check

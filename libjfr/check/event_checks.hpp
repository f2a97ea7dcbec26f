// Checks a chunk's events, and counts them for the requirements.
#pragma once

#include "check/findings.hpp"
#include "check/requirements.hpp"

namespace jfr::detail::check {

/// Checks the events in `records`, which must begin with a record of the chunk. This does not
/// depend on check_constants(), so the two can run in parallel.
Census check_events(const read::Chunk& chunk, base::Bytes records, Findings& findings);

}  // namespace jfr::detail::check

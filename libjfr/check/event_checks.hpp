// The rules on a chunk's events.
#pragma once

#include "check/findings.hpp"
#include "check/requirements.hpp"

namespace jfr::detail {

/// It needs nothing of check_constants(), so the two can run at once.
Census check_events(const Chunk& chunk, Findings& findings);

}  // namespace jfr::detail

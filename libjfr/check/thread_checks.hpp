// Finds threads that Mission Control would take for one.
#pragma once

#include "check/constant_checks.hpp"
#include "check/findings.hpp"

namespace jfr::detail::check {

/// Reports two threads of the chunk that have one OS id, and events over the same time. It reads
/// the events only if the chunk has such an id.
void check_threads(const CheckedChunk& checked, Findings& findings);

}  // namespace jfr::detail::check

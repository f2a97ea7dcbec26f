// The parts of a report that come before its findings.
#pragma once

#include <vector>

#include "report/measurements.hpp"
#include "report/report.hpp"

namespace jfr::detail::report {

/// `given` is the filter as the user wrote it. `damaged` says that some input could not be read.
std::vector<Fact> make_facts(const Scope& scope, const Measurements& measurements,
                             const Filter& given, bool damaged);

/// Of several runs, it shows the highest CPU load, pauses and heap, and the sum of the rest.
Timeline make_timeline(const Scope& scope, const Measurements& measurements);

}  // namespace jfr::detail::report

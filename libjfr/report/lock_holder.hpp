// Finds the thread that held a monitor during a stall, and what it did meanwhile.
#pragma once

#include "report/findings.hpp"

namespace jfr::detail::report {

/// Gives the draft the questions and the function that add this to its message. `wait` is a
/// jdk.JavaMonitorEnter, and must outlive the draft.
void ask_for_holder(Draft& draft, const LongEvent& wait);

}  // namespace jfr::detail::report

// Writes a report as a page: web/report.html, with the report and its profiles in it as JSON.
#pragma once

#include "report/report.hpp"
#include "report/scope.hpp"

namespace jfr::detail::report {

/// A page may be shared, so its heading and its commands leave out the folders that all inputs
/// have in common.
void drop_shared_folders(Scope& scope);

/// Reads the recording once more for each kind of profile.
Status write_report_page(Recording& recording, const Report& report, const Filter& filter,
                         const Output& output);

}  // namespace jfr::detail::report

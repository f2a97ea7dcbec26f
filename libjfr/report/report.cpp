#include "report/report.hpp"

#include <fmt/core.h>

#include <utility>

#include "report/findings.hpp"
#include "report/overview.hpp"
#include "report/report_page.hpp"
#include "report/wording.hpp"

namespace jfr::detail::report {

Result<Report> analyze(Recording& recording, const ReportOptions& options) {
  Result<Scope> scope = find_scope(recording, options);
  if (!scope) return scope.error();
  if (options.format == ReportStyle::html) drop_shared_folders(*scope);
  const Result<Measurements> measurements = measure(recording, *scope);
  if (!measurements) return measurements.error();
  Result<std::vector<Finding>> findings = find(recording, *scope, *measurements);
  if (!findings) return findings.error();

  std::string name = scope->inputs[0] == "-" ? "standard input" : name_text(scope->inputs[0]);
  if (scope->inputs.size() > 1) name += fmt::format(" and {} more", scope->inputs.size() - 1);
  return Report{.name = std::move(name),
                .from = scope->from,
                .to = scope->to,
                .utc_offset_seconds = scope->utc_offset_seconds,
                .facts = make_facts(*scope, *measurements, options.filter, !recording.status()),
                .timeline = make_timeline(*scope, *measurements),
                .findings = *std::move(findings)};
}

}  // namespace jfr::detail::report

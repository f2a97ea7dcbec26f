// Validation and repair of bytes in memory.
#pragma once

#include <string>
#include <vector>

#include <jfr/check.hpp>

#include "support/checks.hpp"

namespace test {

inline jfr::Validation validated(const std::string& bytes, const jfr::ValidateOptions& options = {},
                                 const jfr::Limits& limits = {}) {
  jfr::Recording recording = open_bytes(bytes, {.limits = limits, .any_start = true});
  return must(jfr::validate(recording, options));
}

/// "error truncated" for each finding.
inline std::vector<std::string> rules_in(const jfr::Validation& validation) {
  std::vector<std::string> rules;
  rules.reserve(validation.findings.size());
  for (const jfr::Finding& finding : validation.findings)
    rules.push_back((finding.severity == jfr::Severity::error ? "error " : "warning ") +
                    finding.rule);
  return rules;
}

/// The report on a recording that is not valid; empty for one that is.
inline std::string errors_in(const std::string& bytes) {
  const jfr::Validation validation = validated(bytes);
  return validation.valid ? "" : jfr::format_report({&validation, 1}, jfr::ReportFormat::text);
}

struct Repair {
  explicit Repair(const std::string& damaged) {
    jfr::Recording recording = open_bytes(damaged, {.any_start = true});
    const jfr::Result<jfr::Repaired> result = jfr::repair(recording, into(bytes));
    if (result)
      report = *result;
    else
      refusal = result.error().message;
  }

  std::string bytes;
  jfr::Repaired report;
  std::string refusal;
};

}  // namespace test

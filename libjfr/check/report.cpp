// Formats the validator's results as text, JSON or JUnit XML.
#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <algorithm>

#include <jfr/check.hpp>

#include "check/findings.hpp"

namespace jfr {
namespace {

const char* severity_name(Severity severity) {
  return severity == Severity::error ? "error" : "warning";
}

std::string finding_line(const Finding& finding) {
  return fmt::format(
      "{}: {}{}{} [{}]\n", severity_name(finding.severity),
      finding.chunk > 0 ? fmt::format("chunk {}, byte {}: ", finding.chunk, finding.offset) : "",
      finding.message, finding.count > 1 ? fmt::format(" ({} times)", finding.count) : "",
      finding.rule);
}

std::string verdict(const Validation& file) {
  std::string text = file.valid ? "valid" : "not valid";
  for (const Severity severity : {Severity::error, Severity::warning}) {
    const auto count = std::ranges::count(file.findings, severity, &Finding::severity);
    if (count > 0)
      text += fmt::format(", {} {}{}", count, severity_name(severity), count > 1 ? "s" : "");
  }
  return text;
}

std::string text_report(std::span<const Validation> files) {
  std::string text;
  for (const Validation& file : files) {
    const std::string path = detail::check::printable(file.path);
    for (const Finding& finding : file.findings)
      text += fmt::format("{}: {}", path, finding_line(finding));
    text += fmt::format("{}: {}\n", path, verdict(file));
  }
  return text;
}

std::string json_report(std::span<const Validation> files) {
  using nlohmann::ordered_json;
  ordered_json list = ordered_json::array();
  for (const Validation& file : files) {
    ordered_json findings = ordered_json::array();
    for (const Finding& finding : file.findings) {
      findings.push_back({{"rule", finding.rule},
                          {"severity", severity_name(finding.severity)},
                          {"chunk", finding.chunk},
                          {"offset", finding.offset},
                          {"count", finding.count},
                          {"message", finding.message}});
    }
    list.push_back({{"path", file.path}, {"valid", file.valid}, {"findings", std::move(findings)}});
  }
  return ordered_json{{"files", std::move(list)}}.dump(2, ' ', false,
                                                       ordered_json::error_handler_t::replace) +
         '\n';
}

// Escapes text for XML. The text must have been through printable().
std::string xml_text(std::string_view text) {
  std::string escaped;
  for (const char c : text)
    escaped += c == '&' || c == '<' || c == '>' || c == '"' ? fmt::format("&#{};", int{c})
                                                            : std::string(1, c);
  return escaped;
}

std::string junit_report(std::span<const Validation> files) {
  std::string xml = fmt::format(
      "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites>\n  <testsuite name=\"jfrdump "
      "validate\" tests=\"{}\" failures=\"{}\" errors=\"0\">\n",
      files.size(), std::ranges::count(files, false, &Validation::valid));
  for (const Validation& file : files) {
    std::string lines;
    for (const Finding& finding : file.findings) lines += xml_text(finding_line(finding));
    xml += fmt::format("    <testcase classname=\"jfrdump.validate\" name=\"{}\">\n",
                       xml_text(detail::check::printable(file.path)));
    if (!file.valid)
      xml += fmt::format("      <failure message=\"{}\">{}</failure>\n", verdict(file), lines);
    else if (!lines.empty())
      xml += fmt::format("      <system-out>{}</system-out>\n", lines);
    xml += "    </testcase>\n";
  }
  return xml + "  </testsuite>\n</testsuites>\n";
}

}  // namespace

std::string format_report(std::span<const Validation> validations, ReportFormat format) {
  if (format == ReportFormat::json) return json_report(validations);
  return format == ReportFormat::junit ? junit_report(validations) : text_report(validations);
}

}  // namespace jfr

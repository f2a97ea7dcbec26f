// Prints a report as text for a terminal, or its findings as JSON.
#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "print/escape.hpp"
#include "print/text_cells.hpp"
#include "query/lists.hpp"
#include "report/report.hpp"
#include "report/report_page.hpp"
#include "report/wording.hpp"

namespace jfr::detail::report {
namespace {

constexpr std::size_t kLabelWidth = 15;

// Breaks text between its words. The first line starts with `lead`, and the others line up with it.
std::string paragraph(const std::string& lead, std::string_view text, std::size_t width) {
  std::string lines = lead;
  std::size_t used = lead.size();
  for (const std::string_view word : query::split(text, ' ')) {
    const std::size_t needed = print::width_of(word);
    if (used > lead.size() && used + 1 + needed > width) {
      lines += "\n" + std::string(lead.size(), ' ');
      used = lead.size();
    }
    if (used > lead.size()) {
      lines += ' ';
      ++used;
    }
    lines += word;
    used += needed;
  }
  return lines + "\n";
}

std::string label_cell(std::string_view label) { return fmt::format("{:{}}", label, kLabelWidth); }

// A timeline in characters. A column shows the highest of the buckets that it covers.
class TimelineText {
 public:
  TimelineText(const Report& report, std::size_t width) : report_(report) {
    constexpr std::size_t kPeakWidth = 21;
    columns_ = std::min(width - kLabelWidth - kPeakWidth, report.timeline.buckets);
  }

  std::string text() const {
    std::string lines;
    for (const Series& series : report_.timeline.series) {
      if (!series.values.empty()) lines += label_cell(series.label) + bars(series) + "\n";
    }
    return lines.empty() ? "" : "\n" + lines + problem_marks() + axis();
  }

 private:
  std::size_t column_of(std::size_t bucket) const {
    return std::min(bucket * columns_ / report_.timeline.buckets, columns_ - 1);
  }

  std::size_t column_at(std::int64_t time) const {
    const Timeline& timeline = report_.timeline;
    return column_of(static_cast<std::size_t>((time - timeline.start) / timeline.bucket_nanos));
  }

  std::string bars(const Series& series) const {
    constexpr auto kBars = std::to_array({"▁", "▂", "▃", "▄", "▅", "▆", "▇", "█"});
    std::vector<double> highest(columns_, NAN);
    double peak = 0;
    for (std::size_t i = 0; i < series.values.size(); ++i) {
      highest[column_of(i)] = std::fmax(highest[column_of(i)], series.values[i]);
      peak = std::fmax(peak, series.values[i]);
    }
    // A small share or a fraction of a thread must not look like a lot.
    const bool has_scale =
        series.unit == Series::Unit::share || series.unit == Series::Unit::threads;
    const double full = has_scale ? std::max(peak, 1.0) : peak;
    std::string line;
    for (const double value : highest) {
      if (std::isnan(value))
        line += ' ';
      else if (value <= 0 || !std::isfinite(full))
        line += "·";
      else
        line += kBars.at(std::min(static_cast<std::size_t>(value / full * 8), kBars.size() - 1));
    }
    return fmt::format("{}  peak {}", line, value_text(peak, series.unit));
  }

  // The numbers of the first nine problems, each over its time. A shorter one is drawn on top.
  std::string problem_marks() const {
    std::string marks(columns_, ' ');
    std::vector<std::int64_t> lengths(columns_, INT64_MAX);
    for (std::size_t i = 0; i < std::min<std::size_t>(report_.findings.size(), 9); ++i) {
      const Finding& finding = report_.findings[i];
      if (finding.severity != Severity::problem) break;
      for (std::size_t at = column_at(finding.from); at <= column_at(finding.to); ++at) {
        if (finding.to - finding.from >= lengths[at]) continue;
        lengths[at] = finding.to - finding.from;
        marks[at] = static_cast<char>('1' + i);
      }
    }
    marks.erase(marks.find_last_not_of(' ') + 1);
    return marks.empty() ? "" : label_cell("Problems") + marks + "\n";
  }

  std::string axis() const {
    constexpr std::int64_t kNanosPerDay = 86'400'000'000'000;
    const auto clock = [&](std::int64_t time) {
      return report_.to - report_.from >= kNanosPerDay
                 ? date_text(time, report_.utc_offset_seconds)
                 : clock_text(time, report_.utc_offset_seconds).substr(0, 8);
    };
    const std::string first = clock(report_.from);
    return fmt::format("{}{} {:>{}}\n", label_cell(""), first, clock(report_.to),
                       std::max(columns_, first.size() + 2) - first.size() - 1);
  }

  const Report& report_;
  std::size_t columns_;
};

std::string finding_text(const Report& report, std::size_t index, std::size_t width) {
  const Finding& finding = report.findings[index];
  const std::int32_t offset = report.utc_offset_seconds;
  const bool needs_date = date_text(report.from, offset) != date_text(report.to, offset);
  const std::string time =
      finding.from == report.from && finding.to == report.to
          ? "throughout"
          : fmt::format("at {}{} for {}", needs_date ? date_text(finding.from, offset) + " " : "",
                        clock_text(finding.from, offset), duration_text(finding.to - finding.from));
  const std::string indent(4, ' ');
  // The command stays in one line, so that it can be copied.
  return fmt::format("\n{:>2}. {}: {}, {}\n{}{}$ {}\n", index + 1,
                     finding.severity == Severity::problem ? "PROBLEM" : "Note", finding.title,
                     time, paragraph(indent, finding.message, width), indent, finding.command);
}

std::string as_text(const Report& report, std::size_t width) {
  width = width == 0 ? 100 : std::clamp<std::size_t>(width, 60, 120);
  std::string text = paragraph(label_cell("Recording"), report.name, width);
  for (const Fact& fact : report.facts) text += paragraph(label_cell(fact.label), fact.text, width);
  text += TimelineText(report, width).text();
  const auto problems = static_cast<double>(
      std::ranges::count(report.findings, Severity::problem, &Finding::severity));
  const double notes = static_cast<double>(report.findings.size()) - problems;
  text += fmt::format("\n{}{}.\n", problems > 0 ? counted(problems, "problem") : "No problem found",
                      notes > 0 ? ", " + counted(notes, "note") : "");
  for (std::size_t i = 0; i < report.findings.size(); ++i) text += finding_text(report, i, width);
  return text;
}

std::string as_json(const Report& report) {
  std::string json = R"({"findings":[)";
  for (const Finding& finding : report.findings) {
    json += json.ends_with('[') ? "\n" : ",\n";
    json += fmt::format(
        R"({{"id":"{}","severity":"{}","from":"{}","to":"{}","message":{},"command":{}}})",
        finding.id, name_of(finding.severity), instant_text(finding.from), instant_text(finding.to),
        print::json_string(finding.message), print::json_string(finding.command));
  }
  return json + "]}\n";
}

}  // namespace
}  // namespace jfr::detail::report

namespace jfr {

Status print_report(Recording& recording, const ReportOptions& options, const Output& output) {
  using namespace detail::report;
  const Result<Report> report = analyze(recording, options);
  if (!report) return report.error();
  if (options.format == ReportStyle::html)
    return write_report_page(recording, *report, options.filter, output);
  return output(options.format == ReportStyle::json ? as_json(*report)
                                                    : as_text(*report, options.width));
}

}  // namespace jfr

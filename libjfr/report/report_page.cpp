#include "report/report_page.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <string>
#include <string_view>
#include <utility>

#include "print/escape.hpp"
#include "profile/page_data.hpp"
#include "profile/page_files.hpp"
#include "profile/profile.hpp"
#include "profile/sample_types.hpp"

namespace jfr::detail::report {
namespace {

// The profile that shows most about a rule's findings, or "" if none does.
std::string_view profile_for_rule(std::string_view id) {
  constexpr auto kProfiles = std::to_array<std::pair<std::string_view, std::string_view>>({
      {"heap-full", "alloc"},
      {"stall", "lock"},
      {"gc-pause", "alloc"},
      {"allocation-stall", "alloc"},
      {"slow-io", "io"},
      {"gc-overhead", "alloc"},
      {"heap-growth", "alloc"},
      {"cpu-throttling", "cpu"},
      {"lock-contention", "lock"},
      {"exception-storm", "exception"},
      {"cpu-saturation", "cpu"},
      {"cpu-hot-spot", "cpu"},
      {"allocation-hot-spot", "alloc"},
  });
  for (const auto& [rule, kind] : kProfiles) {
    if (rule == id) return kind;
  }
  return "";
}

std::string script_string(std::string_view text) {
  base::Buffer out;
  print::append_script_json(out, text);
  return std::string(out.text());
}

std::string json_array(const auto& items, const auto& json_of) {
  std::string json = "[";
  for (const auto& item : items) json += (json.size() > 1 ? "," : "") + json_of(item);
  return json + "]";
}

std::string series_json(const Series& series) {
  constexpr std::array kUnits = {"share", "bytes", "bytesPerSecond", "perSecond", "threads"};
  return fmt::format(R"({{"id":"{}","label":{},"unit":"{}","values":{}}})", series.id,
                     script_string(series.label), kUnits.at(static_cast<std::size_t>(series.unit)),
                     json_array(series.values, [](double value) -> std::string {
                       return std::isfinite(value) ? fmt::format("{:.6g}", value) : "null";
                     }));
}

// A script's numbers are doubles, so times count from the timeline's start to stay exact.
void append_analysis(base::Buffer& out, const Report& report) {
  const Timeline& timeline = report.timeline;
  out.append(fmt::format(
      R"("name":{},"times":{{"startMillis":{},"utcOffsetSeconds":{},"bucketNanos":{},"buckets":{},)"
      R"("from":{},"to":{}}})",
      script_string(report.name), timeline.start / 1'000'000, report.utc_offset_seconds,
      timeline.bucket_nanos, timeline.buckets, report.from - timeline.start,
      report.to - timeline.start));
  out.append(",\n\"facts\":" + json_array(report.facts, [](const Fact& fact) {
               return fmt::format("[{},{}]", script_string(fact.label), script_string(fact.text));
             }));
  out.append(",\n\"series\":" + json_array(timeline.series, series_json));
  const auto finding_json = [&](const Finding& finding) {
    return fmt::format(
        R"({{"title":{},"severity":"{}","from":{},"to":{},"message":{},"command":{},"profile":"{}"}})",
        script_string(finding.title), name_of(finding.severity), finding.from - timeline.start,
        finding.to - timeline.start, script_string(finding.message), script_string(finding.command),
        profile_for_rule(finding.id));
  };
  out.append(",\n\"findings\":" + json_array(report.findings, finding_json));
}

// Removes the samples of idle threads, and returns whether there were any. They would fill the
// graph of lock waits, and leave the other stacks with so small a share that they would be folded.
bool leave_out_idle(profile::SummedProfile& summed) {
  return std::erase_if(summed.samples, [&](const profile::SummedProfile::Sample& sample) {
           const profile::ProfileFrame& root = summed.frames[summed.stacks[sample.key.stack][0]];
           return root.code == profile::ProfileFrame::Code::none && root.name == "[idle]";
         }) > 0;
}

// Only one profile is in memory at a time. Each may take an equal part of the room that is left, so
// those that tend to be largest come last.
Status append_profiles(base::Buffer& out, Recording& recording, const Timeline& timeline,
                       const Filter& filter, std::size_t room) {
  constexpr std::array kKinds = {ProfileKind::io,     ProfileKind::exception, ProfileKind::lock,
                                 ProfileKind::malloc, ProfileKind::request,   ProfileKind::wall,
                                 ProfileKind::alloc,  ProfileKind::cpu};
  const profile::ProfileDetail detail{.parameters = true,
                                      .frame_types = true,
                                      .mark_truncated = true,
                                      .threads = true,
                                      .natural_leaf = true,
                                      .idle = profile::ProfileDetail::Idle::mark,
                                      .buckets = {timeline.start, timeline.bucket_nanos,
                                                  static_cast<std::int64_t>(timeline.buckets)},
                                      .optional = true};
  const std::size_t start = out.size();
  std::size_t kinds_left = kKinds.size();
  for (const ProfileKind kind : kKinds) {
    const std::size_t part = (room - std::min(room, out.size() - start)) / kinds_left--;
    Result<profile::SummedProfile> summed =
        profile::sum_samples(recording, {.kind = kind, .filter = filter}, detail);
    if (!summed) return summed.error();
    if (summed->samples.empty()) continue;
    out.append(fmt::format("{}\n\"{}\":{{\"totals\":", out.size() > start ? "," : "",
                           profile::name_of(kind)));
    profile::append_page_totals(out, *summed);
    out.append(fmt::format(R"(,"hadIdle":{})", leave_out_idle(*summed)));
    profile::append_page_stacks(out, *summed, false, part);
    out.append('}');
  }
  return {};
}

}  // namespace

void drop_shared_folders(Scope& scope) {
  const auto folder_of = [](std::string_view path) {
    return path.substr(0, path.substr(0, path.find_last_not_of('/') + 1).rfind('/') + 1);
  };
  std::vector<std::string*> paths;
  const auto add = [&](std::vector<std::string>& inputs) {
    for (std::string& input : inputs) {
      if (input != "-") paths.push_back(&input);
    }
  };
  add(scope.inputs);
  for (RunScope& run : scope.runs) add(run.inputs);
  if (paths.empty()) return;
  std::string_view shared = *paths[0];
  for (const std::string* path : paths) {
    while (!folder_of(*path).starts_with(shared)) shared = folder_of(shared);
  }
  const std::size_t size = shared.size();
  for (std::string* path : paths) path->erase(0, size);
}

Status write_report_page(Recording& recording, const Report& report, const Filter& filter,
                         const Output& output) {
  base::Buffer out;
  Status status;
  profile::append_page(out, profile::kReportPage, [&] {
    out.append('{');
    append_analysis(out, report);
    out.append(",\n\"profiles\":{");
    status = append_profiles(out, recording, report.timeline, filter,
                             profile::kPageDataSize - std::min(profile::kPageDataSize, out.size()));
    out.append("},\n\"problems\":");
    profile::append_page_problems(out, recording);
    out.append('}');
  });
  return status ? output(out.text()) : status;
}

}  // namespace jfr::detail::report

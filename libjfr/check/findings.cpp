#include "check/findings.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <tuple>

#include "format/strings.hpp"

namespace jfr::detail::check {

std::string printable(std::string_view text) {
  constexpr std::size_t kMaxLength = 4096;
  std::string result;
  while (!text.empty() && result.size() < kMaxLength) {
    const char32_t point = format::take_code_point(text);
    // U+FFFE and U+FFFF are escaped because XML cannot hold them.
    if (point < ' ' || (point >= 0x7F && point < 0xA0) || format::is_surrogate(point) ||
        point == 0xFFFE || point == 0xFFFF)
      result += fmt::format("\\u{:04x}", static_cast<unsigned>(point));
    else
      format::append_code_point(result, point);
  }
  return text.empty() ? result : result + "...";
}

Finding& Findings::entry(const What& what) {
  std::vector<Entry>& entries = entries_[{&*what.rule, what.severity}];
  const auto found = std::ranges::find(entries, what.subject, &Entry::subject);
  if (found != entries.end()) return found->finding;
  if (entries.size() < kMaxSubjects) {
    entries.push_back({{what.rule, {}, what.severity},
                       std::string(what.subject),
                       {.rule = std::string(what.rule->id),
                        .severity = what.severity,
                        .count = 0,
                        .message = {}}});
  }
  return entries.back().finding;
}

void Findings::describe(Finding& finding, const Where& where, const std::string& message) const {
  const std::string& file = where.place.file;
  finding.chunk = where.place.number;
  finding.offset = where.place.offset + where.offset;
  finding.message =
      printable(file == recording_ ? message : file.substr(file.rfind('/') + 1) + ": " + message);
}

void Findings::add(const Findings& later) {
  for (const auto& [key, entries] : later.entries_) {
    for (const Entry& each : entries) {
      Finding& finding = entry({each.what.rule, each.subject, each.what.severity});
      if (finding.count == 0)
        finding = each.finding;
      else
        finding.count += each.finding.count;
    }
  }
}

std::vector<Finding> Findings::sorted() const {
  std::vector<Finding> all;
  for (const auto& [key, entries] : entries_) {
    for (const Entry& each : entries) all.push_back(each.finding);
  }
  std::ranges::sort(all, [](const Finding& a, const Finding& b) {
    return std::tie(b.severity, a.chunk, a.offset, a.rule, a.message) <
           std::tie(a.severity, b.chunk, b.offset, b.rule, b.message);
  });
  return all;
}

}  // namespace jfr::detail::check

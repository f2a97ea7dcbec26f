// Collects the validator's findings.
#pragma once

#include <fmt/core.h>

#include <cstddef>
#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "check/rules.hpp"
#include "read/chunk.hpp"

namespace jfr::detail::check {

/// Returns the text as valid UTF-8 of a bounded length, with control characters escaped as
/// "\u001b".
std::string printable(std::string_view text);

/// Folds the repeats of a rule on one subject, such as a type, into one finding.
class Findings {
 public:
  struct Where {
    const read::ChunkPlace& place;
    std::uint64_t offset = 0;  ///< Relative to the offset of `place`.
  };
  struct What {
    RuleId rule;
    std::string_view subject = {};
    Severity severity = rule->severity;
  };

  static Where in(const read::Chunk& chunk, const std::uint8_t* at) {
    return {chunk.place(), static_cast<std::uint64_t>(at - chunk.begin())};
  }

  /// A message names the file of its place if that differs from `recording`, as it does in a
  /// folder.
  explicit Findings(std::string recording) : recording_(std::move(recording)) {}

  /// Counts a finding. The message is formatted only for the first one of a rule and subject.
  template <class... Arguments>
  void add(const What& what, const Where& where, fmt::format_string<const Arguments&...> format,
           const Arguments&... arguments) {
    Finding& finding = entry(what);
    if (finding.count++ == 0)
      describe(finding, where, fmt::vformat(format, fmt::make_format_args(arguments...)));
  }
  /// Adds the findings of a later part of the recording.
  void add(const Findings& later);

  const std::string& recording() const { return recording_; }
  std::vector<Finding> sorted() const;

 private:
  // A rule's findings on further subjects are counted under the last of this many.
  static constexpr std::size_t kMaxSubjects = 20;
  struct Entry {
    What what;  // without its subject
    std::string subject;
    Finding finding;
  };

  Finding& entry(const What& what);
  void describe(Finding& finding, const Where& where, const std::string& message) const;

  std::string recording_;
  std::map<std::pair<const Rule*, Severity>, std::vector<Entry>> entries_;
};

}  // namespace jfr::detail::check

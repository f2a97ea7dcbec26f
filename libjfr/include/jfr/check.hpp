// Validating and repairing recordings. Link with `jfr-read`.
//
// Open the recording with ReadOptions::any_start. What is wrong with it goes into the results here,
// not into Recording::status(). Calls on different recordings are thread-safe.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include <jfr/model.hpp>
#include <jfr/reader.hpp>
#include <jfr/result.hpp>

namespace jfr {

enum class Severity : std::uint8_t {
  warning,  ///< The format allows it, or JDKs write it themselves.
  error,    ///< The file is malformed, or a standard reader refuses or misreads it.
};

struct Rule {
  std::string_view id;
  Severity severity;
  std::string_view meaning;
  std::string_view readers;  ///< What it does to them.
  std::string_view fix;      ///< In the producer.
  std::string_view repair;   ///< What repair() does about it; empty if nothing.
};

/// Later releases may add rules.
std::span<const Rule> validation_rules();
/// The rule, or with "all" every rule, as Markdown.
Result<std::string> explain_rule(std::string_view id);

/// All the places at which one thing is wrong.
struct Finding {
  std::string rule;
  Severity severity = Severity::error;
  std::size_t chunk = 0;     ///< Of the first place, from 1; 0 if it is in none.
  std::uint64_t offset = 0;  ///< Of the first place, in bytes of its uncompressed file.
  std::uint64_t count = 1;
  std::string message;  ///< Valid UTF-8 without control characters.
};

struct ValidateOptions {
  /// Types that the recording must declare in this way, if at all. Fields go by name and type, and
  /// it may have more. jdk.StackTraceRequest is always checked.
  Schema schema = {};
  /// "TYPE>=100", with TYPE as in Filter::events; or a bound on "failed", "biased" or "lost"
  /// samples, such as "failed<=5%" or "lost==0".
  std::vector<std::string> require = {};
  std::vector<std::string> allow = {};  ///< Rules that are not reported.
  bool strict = false;                  ///< A warning too makes the recording invalid.
};

struct Validation {
  std::string path;
  bool valid = false;
  std::vector<Finding> findings = {};  ///< Errors first, then in file order.
};

/// Decodes every event and constant, and follows every reference. It fails only on bad options.
Result<Validation> validate(Recording& recording, const ValidateOptions& options = {});
/// The verdict on a file that could not be opened.
Validation unreadable(std::string path, const Error& cause);

enum class ReportFormat : std::uint8_t { text, json, junit };
std::string format_report(std::span<const Validation> validations, ReportFormat format);

struct Repaired {
  std::uint64_t events = 0;          ///< That the output has.
  std::vector<std::string> changes;  ///< A sentence each.
  std::vector<std::string> losses;   ///< Likewise; empty if nothing was lost.
};

/// Writes whatever can be saved as a recording that passes validate(). It fails if that is nothing.
/// It makes two passes.
Result<Repaired> repair(Recording& recording, const Output& output);

}  // namespace jfr

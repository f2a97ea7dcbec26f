// Validates and repairs recordings. Link with `jfr-read`.
//
// Open the recording with ReadOptions::any_start. These functions report its defects in their
// results, not in Recording::status(). Calls on different recordings are thread-safe.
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
  std::string_view readers;  ///< How the defect affects other readers.
  std::string_view fix;      ///< How to fix the program that wrote the file.
  std::string_view repair;   ///< What repair() does about it; empty if nothing.
};

/// Returns the rules that validate() checks. Later releases may add rules.
JFR_API std::span<const Rule> validation_rules();
/// Describes one rule, or every rule if `id` is "all", as Markdown.
JFR_API Result<std::string> explain_rule(std::string_view id);

/// One defect, with the number of places at which it occurs.
struct Finding {
  std::string rule;
  Severity severity = Severity::error;
  std::size_t chunk = 0;     ///< The first place's chunk, from 1; 0 if it is in no chunk.
  std::uint64_t offset = 0;  ///< The first place's offset in its uncompressed file.
  std::uint64_t count = 1;
  std::string message;  ///< Valid UTF-8 without control characters.
};

struct ValidateOptions {
  /// If the recording declares one of these types, it must have these fields, with the same names,
  /// types and units. It may have more. jdk.StackTraceRequest is always checked.
  Schema schema = {};
  /// Conditions such as "TYPE>=100", with TYPE as in Filter::events; bounds on "failed", "biased",
  /// "lost", "lostEvents" or "truncated", such as "failed<=5%"; or bounds on an aggregate, such as
  /// "p99(shop.Request.duration)<200ms". "truncated" and aggregates take a second pass.
  std::vector<std::string> require = {};
  std::vector<std::string> allow = {};  ///< Rules that are not reported.
  /// Warnings also make the recording invalid, except those of rules that release 0.1.0 lacked.
  bool strict = false;
  std::vector<std::string> deny = {};  ///< Rules whose warnings make the recording invalid.
};

struct Validation {
  std::string path;
  bool valid = false;
  std::vector<Finding> findings = {};  ///< Errors first, then in file order.
};

/// Decodes every event and constant, and follows every reference. It fails only on bad options,
/// and if a pipe cannot be copied for a second pass.
JFR_API Result<Validation> validate(Recording& recording, const ValidateOptions& options = {});
/// Makes the Validation for a file that could not be opened.
JFR_API Validation unreadable(std::string path, const Error& cause);

enum class ReportFormat : std::uint8_t { text, json, junit };
JFR_API std::string format_report(std::span<const Validation> validations, ReportFormat format);

struct Repaired {
  std::uint64_t events = 0;          ///< The number of events in the output.
  std::vector<std::string> changes;  ///< One sentence for each change.
  std::vector<std::string> losses;   ///< One sentence for each loss.
};

/// Writes whatever can be saved as a recording that passes validate(). It fails if nothing can be
/// saved. It makes two passes.
JFR_API Result<Repaired> repair(Recording& recording, const Output& output);

}  // namespace jfr

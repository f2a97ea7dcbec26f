// Decides which fields and which text `scrub` removes.
#pragma once

#include <regex.h>

#include <cstdint>
#include <map>
#include <memory>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include <jfr/result.hpp>
#include <jfr/rewrite.hpp>

#include "read/recording_state.hpp"

namespace jfr::detail::rewrite {

inline constexpr std::string_view kRedacted = "<redacted>";

/// The fields and the patterns that must not appear in a copy.
class Redaction {
 public:
  static Result<Redaction> make(const ScrubOptions& options);

  enum class Removal : std::uint8_t {
    none,
    unless_harmless,  ///< The field has the JVM's arguments, some of which stay.
    all,
  };
  /// What becomes of a field. The answers are remembered for check_all_found() and report().
  Removal removal_of(const model::Layout& layout, const model::Slot& slot);
  /// Reads the recording's types until it has found each field that was asked for, and then does
  /// check_all_found().
  Status find_fields_in(read::RecordingState& recording);
  /// Fails if a field that was asked for is in no type, since a misspelt name would leak its
  /// values.
  Status check_all_found() const;
  /// Adds what was redacted, and what free text is left, to the counts of a finished copy.
  void report(Scrubbed& scrubbed) const;

  bool has_patterns() const { return !patterns_.empty(); }
  /// Whether any pattern matches. If so, `result` is the text with each match replaced by
  /// kRedacted. Every pattern is tried on the original text, and matches that overlap are replaced
  /// as one. Only one thread at a time may call it.
  bool replace(std::string_view text, std::string& result) const;

 private:
  struct FieldName {
    std::string type;
    std::string field;
    bool found = false;
  };

  struct Pattern {
    std::string source;
    std::shared_ptr<regex_t> compiled;
    mutable bool matched = false;
  };
  // The fields of a type that were asked about.
  struct SeenType {
    bool is_event = false;
    std::set<std::string> redacted;
    std::set<std::string> with_text;  // and not redacted
    std::set<std::string> others;
  };

  bool all_found() const;

  std::vector<FieldName> fields_;
  std::vector<Pattern> patterns_;
  bool keep_jvm_flags_ = false;
  std::map<std::string, SeenType> seen_;
};

}  // namespace jfr::detail::rewrite

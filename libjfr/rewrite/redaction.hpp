// Decides which fields and which text `scrub` removes.
#pragma once

#include <regex.h>

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include <jfr/result.hpp>
#include <jfr/rewrite.hpp>

namespace jfr::detail::rewrite {

inline constexpr std::string_view kRedacted = "<redacted>";

/// The fields and the patterns that must not appear in a copy.
class Redaction {
 public:
  static Result<Redaction> make(const ScrubOptions& options);

  bool removes_field(const std::string& type, const std::string& field);
  /// Fails if a field that was asked for is in no type, since a misspelt name would leak its
  /// values.
  Status check_all_found() const;

  bool has_patterns() const { return !patterns_.empty(); }
  /// Whether any pattern matches. If so, `result` is the text with each match replaced by
  /// kRedacted.
  bool replace(std::string_view text, std::string& result) const;

 private:
  struct FieldName {
    std::string type;
    std::string field;
    bool found = false;
  };

  std::vector<FieldName> fields_;
  std::vector<std::shared_ptr<regex_t>> patterns_;
};

}  // namespace jfr::detail::rewrite

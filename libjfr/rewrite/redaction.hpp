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

/// The values and the text that a copy must not have.
class Redaction {
 public:
  static Result<Redaction> make(const ScrubOptions& options);

  bool removes_field(const std::string& type, const std::string& field);
  /// Refuses a field that was asked for and never met, since a misspelling would leak its values.
  Status check_all_found() const;

  bool has_patterns() const { return !patterns_.empty(); }
  /// Whether a pattern matches. If one does, `result` is the text without the matches.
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

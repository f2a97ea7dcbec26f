// Parses and evaluates the requirements of `validate --require`.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <string_view>

#include <jfr/result.hpp>

#include "query/catalog.hpp"
#include "query/table.hpp"

namespace jfr::detail::check {

/// The counts that the validator's own pass gives.
struct Census {
  std::map<std::string, std::uint64_t> events;  ///< By type.
  std::set<std::string> declared;               ///< The names of all event types.
  std::uint64_t samples = 0;                    ///< Events that can fail or be biased.
  std::uint64_t failed = 0;
  std::uint64_t biased = 0;
  std::uint64_t lost = 0;
  /// Events of any type that the producer lost. A jdk.DataLoss gives no number, and counts as one.
  std::uint64_t lost_events = 0;

  void add(const Census& other);
};

/// One of ValidateOptions::require. The checks return why it does not hold, or empty text.
class Requirement {
 public:
  static Result<Requirement> parse(std::string_view text);

  const std::string& text() const { return text_; }
  /// Whether it may need a query, and so a second pass.
  bool needs_values() const {
    return subject_ == Subject::aggregate || subject_ == Subject::truncated;
  }
  /// There is no query if the census decides, as it does for an aggregate of an unknown type.
  std::optional<query::Query> query(const Census& census) const;

  /// For a requirement without a query.
  std::string check(const Census& census) const;
  /// For one with a query, whose answer is `table`.
  std::string check(const query::Query& query, const query::Table& table,
                    const query::Catalog& catalog) const;

 private:
  enum class Subject : std::uint8_t {
    failed,
    biased,
    lost,
    lost_events,
    truncated,
    type,
    aggregate
  };

  Status parse_count_bound();
  bool holds_for(long double value, long double bound) const;
  std::string check_share(std::uint64_t count, std::uint64_t total, std::string_view things) const;
  std::string check_type(const Census& census) const;
  std::string check_aggregate(const query::Table& table) const;
  std::string failure(std::string_view cause) const;

  std::string text_;
  Subject subject_ = Subject::type;
  std::string name_;         // the subject as typed
  query::Column aggregate_;  // its field still starts with the event type
  std::string comparison_;
  std::string bound_text_;
  // These two are not for an aggregate, whose bound has the unit of its field.
  double bound_ = 0;
  bool percent_ = false;
};

}  // namespace jfr::detail::check

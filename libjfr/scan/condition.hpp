// Parses the conditions of Filter::where, and tests events with them.
#pragma once

#include <compare>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include <jfr/result.hpp>

#include "scan/event_field.hpp"
#include "scan/patterns.hpp"

namespace jfr::detail::scan {

/// "FIELD OP VALUE". What the value means depends on the field, so it is still text.
struct Condition {
  enum class Operator : std::uint8_t {
    equal,
    not_equal,
    less,
    less_or_equal,
    greater,
    greater_or_equal,
    matches,
    does_not_match,
  };

  static Result<Condition> parse(std::string_view text);
  /// An error whose message shows the condition, with a mark under the byte at `offset`.
  Error error_at(std::size_t offset, std::string_view cause) const;

  std::string text;
  std::string field = {};
  Operator op = Operator::equal;
  std::string value = {};  ///< Without its quotes.
  bool is_null = false;    ///< Whether the value is the word null, without quotes.
  std::size_t field_offset = 0;
  std::size_t operator_offset = 0;
  std::size_t value_offset = 0;
};

/// Parses a number that a field of that unit can be compared with. A time is in nanoseconds.
std::optional<long double> parse_number(std::string_view text, model::Unit unit);
/// Describes such a number for a message, as in "a size, such as 1000 or 64kB".
const char* example_for(model::Unit unit);

/// A condition, compiled for one event type. The condition must outlive it.
class FieldTest {
 public:
  /// `field` is the condition's field in that type, and must exist. This fails if the operator or
  /// the value does not suit the field.
  static Result<FieldTest> make(const Condition& condition, EventField field);

  const EventField& field() const { return field_; }
  /// Whether the test goes by the value's text, which makes its result worth caching.
  bool reads_text() const { return reads_text_; }
  /// `stored` is the value at the field's path in an event of the chunk.
  bool holds(const read::Node& stored, const read::Chunk& chunk) const;

 private:
  FieldTest(const Condition& condition, EventField field)
      : condition_(&condition), field_(std::move(field)) {}

  Status parse_operand();
  std::partial_ordering compare_number(const read::Node& value) const;

  const Condition* condition_;
  EventField field_;
  bool reads_text_ = false;
  std::string text_;
  bool may_have_parameters_ = false;  // whether text_ may name a method with its parameters
  Patterns pattern_;
  // A time is in nanoseconds. The mantissa of a long double holds any 64-bit integer.
  long double number_ = 0;
};

}  // namespace jfr::detail::scan

#include "scan/condition.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <utility>

#include "base/quantities.hpp"
#include "base/text.hpp"

namespace jfr::detail::scan {
namespace {

using Operator = Condition::Operator;

constexpr std::string_view kOperatorCharacters = "=!<>~";
constexpr auto kOperators = std::to_array<std::pair<std::string_view, Operator>>({
    {"==", Operator::equal},
    {"=", Operator::equal},
    {"!=", Operator::not_equal},
    {"<", Operator::less},
    {"<=", Operator::less_or_equal},
    {">", Operator::greater},
    {">=", Operator::greater_or_equal},
    {"~", Operator::matches},
    {"!~", Operator::does_not_match},
});

// The operator that `text` starts with. One that compares text may have a value such as "<init>"
// right after it. Any other run of these characters is taken whole, so that "=>", "=~" and "==="
// are refused and do not become part of a value.
std::string_view operator_at_start(std::string_view text) {
  for (const std::string_view op : {"==", "!=", "~", "!~"}) {
    if (text.starts_with(op) && !text.substr(op.size()).starts_with('=')) return op;
  }
  return text.substr(0, text.find_first_not_of(kOperatorCharacters));
}

bool is_order(Operator op) { return op >= Operator::less && op <= Operator::greater_or_equal; }

// An unordered result, which null and NaN give, is only "not equal".
bool satisfies(Operator op, std::partial_ordering order) {
  switch (op) {
    case Operator::equal:
    case Operator::matches:
      return std::is_eq(order);
    case Operator::less:
      return std::is_lt(order);
    case Operator::less_or_equal:
      return std::is_lteq(order);
    case Operator::greater:
      return std::is_gt(order);
    case Operator::greater_or_equal:
      return std::is_gteq(order);
    default:
      return std::is_neq(order);
  }
}

std::partial_ordering equal_if(bool equal) {
  return equal ? std::partial_ordering::equivalent : std::partial_ordering::unordered;
}

template <class Number, class... Format>
std::optional<long double> parse_all(std::string_view text, Format... format) {
  Number number = 0;
  const auto [end, error] =
      std::from_chars(text.data(), text.data() + text.size(), number, format...);
  if (error != std::errc() || end != text.data() + text.size()) return std::nullopt;
  return static_cast<long double>(number);
}

// Parses a number without a sign, in the units that a field of that unit may be compared with.
std::optional<long double> parse_magnitude(std::string_view text, model::Unit unit) {
  const auto widened = [](std::optional<std::int64_t> integer) {
    return integer ? std::optional(static_cast<long double>(*integer)) : std::nullopt;
  };
  if (text.starts_with('-')) return std::nullopt;
  if (model::is_timespan(unit)) return widened(base::parse_duration(text));
  if (text.starts_with("0x") || text.starts_with("0X"))
    return parse_all<std::uint64_t>(text.substr(2), 16);
  if (const auto integer = parse_all<std::uint64_t>(text)) return integer;
  const bool percent = unit == model::Unit::percentage && text.ends_with('%');
  if (const auto real =
          parse_all<double>(base::trimmed(text.substr(0, text.size() - (percent ? 1 : 0)))))
    return std::isnan(*real) ? std::nullopt : std::optional(percent ? *real / 100 : *real);
  // "10m" on a field without a unit could be minutes, so there a size must end in B.
  const bool is_size = unit == model::Unit::bytes ||
                       (unit == model::Unit::none && base::lower_case(text).ends_with('b'));
  return is_size ? widened(base::parse_size(text)) : std::nullopt;
}

}  // namespace

std::optional<long double> parse_number(std::string_view text, model::Unit unit) {
  if (model::is_timestamp(unit)) {
    const std::optional<read::Time> instant = read::parse_instant(text);
    if (!instant) return std::nullopt;
    return static_cast<long double>(instant->saturated_nanos());
  }
  const bool negative = text.starts_with('-');
  const auto magnitude =
      parse_magnitude(text.substr(negative || text.starts_with('+') ? 1 : 0), unit);
  return magnitude && negative ? -*magnitude : magnitude;
}

const char* example_for(model::Unit unit) {
  if (model::is_timestamp(unit)) return "an instant with its zone, such as 2026-01-01T12:00:00Z";
  if (model::is_timespan(unit)) return "a timespan with its unit, such as 10ms";
  if (unit == model::Unit::percentage) return "a share, such as 50% or 0.5";
  return unit == model::Unit::bytes ? "a size, such as 1000 or 64kB" : "a number";
}

Error Condition::error_at(std::size_t offset, std::string_view cause) const {
  const auto starts_character = [](char byte) { return (byte & 0xC0) != 0x80; };
  const auto column = static_cast<std::size_t>(
      std::ranges::count_if(std::string_view(text).substr(0, offset), starts_character));
  return {ErrorCode::invalid_argument,
          fmt::format("column {} of the condition: {}\n  {}\n  {}^", column + 1, cause, text,
                      std::string(column, ' '))};
}

Result<Condition> Condition::parse(std::string_view text) {
  Condition parsed{.text = std::string(text)};
  const auto skip_spaces = [&](std::size_t from) {
    return std::min(text.find_first_not_of(" \t", from), text.size());
  };
  const std::size_t field = parsed.field_offset = skip_spaces(0);
  const std::size_t field_end = std::min(text.find_first_of(" \t=!<>~", field), text.size());
  parsed.field = text.substr(field, field_end - field);
  if (parsed.field.empty())
    return parsed.error_at(field, "a field is missing; write FIELD OP VALUE, as in duration>10ms");

  const std::size_t op = parsed.operator_offset = skip_spaces(field_end);
  const std::size_t op_end = op + operator_at_start(text.substr(op)).size();
  const auto* const known = std::ranges::find(kOperators, text.substr(op, op_end - op),
                                              [](const auto& each) { return each.first; });
  if (known == kOperators.end()) {
    return parsed.error_at(
        op, op == text.size() ? "an operator is missing; in a shell, put the condition in quotes"
                              : "the operator must be one of == != < <= > >= ~ !~");
  }
  parsed.op = known->second;

  parsed.value_offset = skip_spaces(op_end);
  std::string_view value = base::trimmed(text.substr(parsed.value_offset));
  if (value.empty())
    return parsed.error_at(parsed.value_offset, "a value is missing; empty text is \"\"");
  parsed.is_null = value == "null";
  if (value[0] == '"' || value[0] == '\'') {
    if (value.size() < 2 || value.back() != value[0])
      return parsed.error_at(parsed.value_offset, "the value does not end with this quote");
    value = value.substr(1, value.size() - 2);
  } else {
    for (const std::string_view joint : {"&&", "||", " and ", " AND ", " or ", " OR "}) {
      const std::size_t at = value.find(joint);
      if (at == std::string_view::npos) continue;
      return parsed.error_at(
          parsed.value_offset + at + (joint[0] == ' ' ? 1 : 0),
          "conditions cannot be joined; give each by itself, or put the value in quotes");
    }
  }
  parsed.value = value;
  return parsed;
}

Result<FieldTest> FieldTest::make(const Condition& condition, EventField field) {
  FieldTest test(condition, std::move(field));
  if (const Status parsed = test.parse_operand(); !parsed) return parsed.error();
  return test;
}

Status FieldTest::parse_operand() {
  const Condition& condition = *condition_;
  const ValueKind kind = field_.kind();
  const auto refuse = [&](std::size_t offset, std::string_view cause) {
    return condition.error_at(offset, fmt::format("{} {}", condition.field, cause));
  };
  if (condition.is_null) {
    if (is_order(condition.op))
      return refuse(condition.operator_offset, "can only equal null, or not");
    return {};
  }
  if (kind == ValueKind::none)
    return refuse(condition.field_offset, "is an array or a structure; name a single value in it");
  const bool is_number = kind == ValueKind::integer || kind == ValueKind::floating;
  if (!is_number && is_order(condition.op))
    return refuse(condition.operator_offset, "is not a number, so it takes only == != ~ !~");

  reads_text_ = !is_number || condition.op >= Operator::matches;
  text_ = kind == ValueKind::boolean ? base::lower_case(condition.value) : condition.value;
  if (kind == ValueKind::boolean && text_ != "true" && text_ != "false")
    return refuse(condition.value_offset, "needs true or false");
  if (condition.op >= Operator::matches) pattern_ = Patterns({text_});
  may_have_parameters_ = text_.find('(') != std::string::npos;
  if (reads_text_) return {};
  const std::optional<long double> number =
      parse_number(base::trimmed(condition.value), field_.unit());
  if (!number)
    return refuse(condition.value_offset, std::string("needs ") + example_for(field_.unit()));
  number_ = *number;
  return {};
}

std::partial_ordering FieldTest::compare_number(const read::Node& value) const {
  // The operand is rounded as the value was, so that a float can equal 0.1.
  if (read::is_a(value, model::Kind::float32))
    return static_cast<float>(read::floating_of(value)) <=> static_cast<float>(number_);
  if (!read::is_integer(value)) return read::floating_of(value) <=> static_cast<double>(number_);
  std::int64_t integer = read::integer_of(value);
  if (read::is_time(value))
    integer = read::time_of(integer, read::unit_of(value), value.chunk->clock()).saturated_nanos();
  else if (read::is_unsigned(value))
    return static_cast<long double>(static_cast<std::uint64_t>(integer)) <=> number_;
  return static_cast<long double>(integer) <=> number_;
}

bool FieldTest::holds(const read::Node& stored, const read::Chunk& chunk) const {
  const Operator op = condition_->op;
  const read::Node value = field_.value(stored);
  const bool is_source = field_.origin() == EventField::Origin::source;
  const bool null =
      !is_source &&
      (read::is_null(value) || (read::is_time(value) && read::integer_of(value) == read::kUnset));
  if (null || condition_->is_null) return satisfies(op, equal_if(null && condition_->is_null));
  if (!reads_text_) return satisfies(op, compare_number(value));
  const std::string text = is_source ? chunk.place().file : name_of(value);
  const std::string parameters = may_have_parameters_ ? parameters_of(value) : "";
  if (!pattern_.empty()) return satisfies(op, equal_if(pattern_.match_method(text, parameters)));
  return satisfies(op,
                   equal_if(text == text_ || (!parameters.empty() && text + parameters == text_)));
}

}  // namespace jfr::detail::scan

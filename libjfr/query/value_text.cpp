#include "query/value_text.hpp"

#include <fmt/format.h>

#include <bit>
#include <cmath>
#include <ctime>
#include <string_view>

#include "print/escape.hpp"
#include "print/numbers.hpp"
#include "print/quantities.hpp"
#include "print/times.hpp"

namespace jfr::detail::query {
namespace {

read::Time time_in(const Value& value) {
  return read::Time::of(value.bits,
                        value.measure == Measure::far_instant ? 1000 : base::kNanosPerSecond);
}

// An integer as it is, or a float or a double with the shortest digits that read back.
void append_plain_number(base::Buffer& out, const Value& value) {
  if (value.kind == Value::Kind::float32)
    print::append_real(out, static_cast<float>(std::bit_cast<double>(value.bits)));
  else if (value.kind == Value::Kind::float64)
    print::append_real(out, std::bit_cast<double>(value.bits));
  else if (value.kind == Value::Kind::unsigned_integer)
    print::append_integer(out, static_cast<std::uint64_t>(value.bits));
  else
    print::append_integer(out, value.bits);
}

// With commas between the thousands, and at most three decimals.
void append_grouped_number(base::Buffer& out, const Value& value, TextStyle style) {
  std::string digits;
  if (!value.is_real()) {
    digits = value.kind == Value::Kind::integer || !style.unsigned_longs
                 ? std::to_string(value.bits)
                 : std::to_string(static_cast<std::uint64_t>(value.bits));
  } else if (const auto real = std::bit_cast<double>(value.bits); std::isinf(real)) {
    digits = "∞";
  } else {
    digits = fmt::format("{:.3f}", real);
    digits.erase(digits.find_last_not_of('0') + 1);
    if (digits.ends_with('.')) digits.pop_back();
  }
  const std::size_t sign = digits.starts_with('-') ? 1 : 0;
  for (std::size_t at = std::min(digits.find('.'), digits.size()); at > sign + 3; at -= 3)
    digits.insert(at - 3, 1, ',');
  out.append(digits);
}

void append_local_time(base::Buffer& out, read::Time time, TextStyle style) {
  const std::time_t seconds = time.seconds;
  std::tm local{};
  const std::int64_t offset = ::localtime_r(&seconds, &local) != nullptr ? local.tm_gmtoff : 0;
  const read::DateTime date = read::to_date_time(time.seconds + offset);
  if (style.date) out.append(fmt::format("{:04}-{:02}-{:02} ", date.year, date.month, date.day));
  out.append(fmt::format("{:02}:{:02}:{:02}", date.hour, date.minute, date.second));
  if (style.decimals > 0)
    out.append(fmt::format(".{:09}", time.nanos).substr(0, style.decimals + 1));
}

void append_timespan(base::Buffer& out, const Value& value, const Column& column) {
  if (value.is_forever()) {
    out.append("Indefinite");
  } else if (column.in_milliseconds && value.bits >= 0) {
    // Like any other timespan, it has three significant digits.
    std::int64_t step = 1;
    while (value.bits / step >= 1000) step *= 10;
    const long double rounded = std::round(value.number() / static_cast<long double>(step)) *
                                static_cast<long double>(step);
    out.append(fmt::format("{:.6f} ms", static_cast<double>(rounded / 1e6L)));
  } else {
    print::append_rounded_duration(out, time_in(value));
  }
}

void append_with_unit(base::Buffer& out, const Value& value, const Column& column,
                      TextStyle style) {
  const Measure measure = value.measure;
  const std::int64_t whole =
      value.is_real() ? format::saturate(std::bit_cast<double>(value.bits)) : value.bits;
  switch (measure) {
    case Measure::none:
      append_grouped_number(out, value, style);
      break;
    case Measure::timespan:
      append_timespan(out, value, column);
      break;
    case Measure::instant:
    case Measure::far_instant:
      append_local_time(out, time_in(value), style);
      break;
    case Measure::hertz:
      append_plain_number(out, value);
      out.append(" Hz");
      break;
    case Measure::percentage:
      print::append_fixed(out, static_cast<double>(value.number()) * 100, 2);
      out.append('%');
      break;
    case Measure::address:
      out.append(fmt::format("0x{:08X}", static_cast<std::uint64_t>(whole)));
      break;
    default:
      print::append_amount(
          out, whole, measure == Measure::bits || measure == Measure::bits_per_second,
          measure == Measure::bytes_per_second || measure == Measure::bits_per_second);
  }
}

// Puts a space for each tab and line end, and escapes other control characters.
void append_as_one_line(base::Buffer& out, std::string_view text) {
  constexpr std::string_view kLayout = "\t\n\r";
  for (std::size_t at = 0; (at = text.find_first_of(kLayout)) != std::string_view::npos;) {
    print::append_one_line(out, text.substr(0, at));
    out.append(' ');
    text.remove_prefix(at + 1);
  }
  print::append_one_line(out, text);
}

// Appends a value that is not an object and not null. Returns whether JSON needs quotes around it.
bool append_raw(base::Buffer& out, const Value& value) {
  if (value.kind == Value::Kind::boolean) {
    out.append(value.bits != 0 ? "true" : "false");
    return false;
  }
  if (value.is_instant()) {
    print::InstantFormatter().utc(out, time_in(value));
    return true;
  }
  append_plain_number(out, value);
  return value.is_real() && !std::isfinite(std::bit_cast<double>(value.bits));
}

}  // namespace

std::string readable_text(const Value& value, const Column& column, TextStyle style) {
  if (value.is_missing() || (value.is_real() && value.number() == -HUGE_VALL))
    return column.if_missing;
  if (value.object && value.object->shape == Object::Shape::lines) return value.object->text;
  base::Buffer out;
  if (value.object)
    append_as_one_line(out, value.text());
  else if (value.kind == Value::Kind::boolean)
    append_raw(out, value);
  else
    append_with_unit(out, value, column, style);
  return std::string(out.text());
}

std::string compact_text(std::string text, Object::Shape shape) {
  if (shape == Object::Shape::class_name) return text.substr(text.rfind('.') + 1);
  const std::size_t open = text.rfind('(');
  if (shape == Object::Shape::text || open == std::string::npos || text.ends_with("()"))
    return text;
  return text.substr(0, open) + "(...)";
}

void append_json_value(base::Buffer& out, const Value& value) {
  if (value.is_null()) {
    out.append("null");
  } else if (!value.object) {
    base::Buffer raw;
    const std::string_view quote = append_raw(raw, value) ? "\"" : "";
    for (const std::string_view part : {quote, raw.text(), quote}) out.append(part);
  } else if (value.object->json.empty()) {
    print::append_json(out, value.text());
  } else {
    out.append(value.object->json);
  }
}

void append_csv_value(base::Buffer& out, const Value& value) {
  if (value.object)
    append_csv_text(out, value.text());
  else if (!value.is_null())
    append_raw(out, value);
}

void append_csv_text(base::Buffer& out, std::string_view text) {
  out.append('"');
  // Text that starts with an apostrophe gets another, so a program can always remove the first.
  const std::size_t first = text.find_first_not_of(' ');
  if (first != std::string_view::npos &&
      (std::string_view("=+-@'").find(text[first]) != std::string_view::npos ||
       static_cast<unsigned char>(text[first]) < ' '))
    out.append('\'');
  for (std::size_t at = 0; (at = text.find('"')) != std::string_view::npos;
       text.remove_prefix(at + 1)) {
    print::append_plain(out, text.substr(0, at + 1));
    out.append('"');
  }
  print::append_plain(out, text);
  out.append('"');
}

}  // namespace jfr::detail::query

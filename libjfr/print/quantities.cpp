#include "print/quantities.hpp"

#include <fmt/format.h>

#include <cmath>
#include <string_view>

#include "print/numbers.hpp"

namespace jfr::detail::print {
namespace {

struct AmountWords {
  std::string_view one, many, scaled;  // " byte", " bytes", "B"
};

void append_data_amount(base::Buffer& out, std::int64_t amount, bool bits, bool rate, bool exact) {
  AmountWords words =
      bits ? AmountWords{" bit", " bits", "bit"} : AmountWords{" byte", " bytes", "B"};
  if (exact) {
    append_integer(out, amount);
    out.append(amount > 1 ? words.many : words.one);
    if (rate) out.append("/s");
    return;
  }
  if (rate)
    words = bits ? AmountWords{" bps", " bps", "bps"} : AmountWords{" byte/s", " byte/s", "B/s"};
  if (amount > -1024 && amount < 1024) {
    append_integer(out, amount);
    out.append(amount == 1 || amount == -1 ? words.one : words.many);
    return;
  }
  // Just below a large power of 1024 the logarithm rounds up. The JDK's output has the same error.
  const auto value = static_cast<double>(amount);
  const int power = static_cast<int>(std::log(std::abs(value)) / std::log(1024.0));
  append_fixed(out, std::ldexp(value, -10 * power), 1);
  out.append(' ');
  out.append(std::string_view("kMGTPE")[static_cast<std::size_t>(power - 1)]);
  out.append(words.scaled);
}

void append_time(base::Buffer& out, const read::Node& node, bool exact,
                 InstantFormatter& instants) {
  const std::int64_t amount = read::integer_of(node);
  const read::Time time =
      read::time_of(amount, read::unit_of(node), node.chunk->clock().as_the_jdk_rounds());
  if (amount == read::kUnset)
    out.append("N/A");
  else if (model::is_timestamp(read::unit_of(node)))
    instants.clock_and_date(out, time, node.chunk->plans().utc_offset_seconds(), exact);
  else if (amount == read::kForever)
    out.append("Forever");
  else if (exact)
    append_exact_duration(out, time);
  else
    append_rounded_duration(out, time);
}

bool is_unset(const read::Node& node) {
  if (!read::is_integer(node)) {
    const double value = read::floating_of(node);
    return std::isnan(value) || (std::isinf(value) && value < 0);
  }
  if (read::is_a(node, model::Kind::int32)) return read::integer_of(node) == INT32_MIN;
  const bool is_amount =
      read::unit_of(node) == model::Unit::bytes || read::unit_of(node) == model::Unit::bits;
  return read::integer_of(node) == read::kUnset && (is_amount || !read::is_unsigned(node));
}

}  // namespace

void append_bytes(base::Buffer& out, std::int64_t amount) {
  append_data_amount(out, amount, false, false, false);
}

void append_amount(base::Buffer& out, std::int64_t amount, bool bits, bool rate) {
  append_data_amount(out, amount, bits, rate, false);
}

void append_quantity(base::Buffer& out, const read::Node& number, bool exact,
                     InstantFormatter& instants) {
  const bool shows_unit = number.slot != nullptr && number.slot->has_content_type;
  const model::Unit unit = shows_unit ? read::unit_of(number) : model::Unit::none;
  const bool rate = shows_unit && number.slot->frequency;
  const auto whole = [&] {
    return read::is_integer(number) ? read::integer_of(number)
                                    : format::saturate(read::floating_of(number));
  };
  if (read::is_time(number)) {
    if (shows_unit)
      append_time(out, number, exact, instants);
    else
      append_jdk_time(out, number, instants);
  } else if (is_unset(number)) {
    out.append("N/A");
  } else if (unit == model::Unit::percentage) {
    append_fixed(out, read::floating_of(number) * 100, exact ? 9 : 2);
    out.append('%');
  } else if (unit == model::Unit::bytes || unit == model::Unit::bits) {
    append_data_amount(out, whole(), unit == model::Unit::bits, rate, exact);
  } else if (unit == model::Unit::address) {
    out.append(fmt::format("0x{:08X}", static_cast<std::uint64_t>(whole())));
  } else {
    append_number(out, number);
    if (rate) out.append(" Hz");
  }
}

}  // namespace jfr::detail::print

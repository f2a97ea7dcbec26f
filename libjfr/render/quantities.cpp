#include "render/quantities.hpp"

#include <fmt/format.h>

#include <cmath>
#include <string_view>

#include "render/numbers.hpp"

namespace jfr::detail {
namespace {

struct AmountWords {
  std::string_view one, many, scaled;  // " byte", " bytes", "B"
};

void append_data_amount(Buffer& out, std::int64_t amount, bool bits, bool rate, bool exact) {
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
  // Just under a large power the logarithm rounds up, and the JDK's output shows that.
  const auto value = static_cast<double>(amount);
  const int power = static_cast<int>(std::log(std::abs(value)) / std::log(1024.0));
  append_fixed(out, std::ldexp(value, -10 * power), 1);
  out.append(' ');
  out.append(std::string_view("kMGTPE")[static_cast<std::size_t>(power - 1)]);
  out.append(words.scaled);
}

void append_time(Buffer& out, const Node& node, bool exact, InstantFormatter& instants) {
  const std::int64_t amount = integer_of(node);
  const Time time = time_of(amount, unit_of(node), node.chunk->clock().as_the_jdk_rounds());
  if (amount == kUnset)
    out.append("N/A");
  else if (is_timestamp(unit_of(node)))
    instants.clock_and_date(out, time, node.chunk->plans().utc_offset_seconds(), exact);
  else if (amount == kForever)
    out.append("Forever");
  else if (exact)
    append_exact_duration(out, time);
  else
    append_rounded_duration(out, time);
}

bool is_unset(const Node& node) {
  if (!is_integer(node)) {
    const double value = floating_of(node);
    return std::isnan(value) || (std::isinf(value) && value < 0);
  }
  if (is_a(node, Kind::int32)) return integer_of(node) == INT32_MIN;
  const bool is_amount = unit_of(node) == Unit::bytes || unit_of(node) == Unit::bits;
  return integer_of(node) == kUnset && (is_amount || !is_unsigned(node));
}

}  // namespace

void append_bytes(Buffer& out, std::int64_t amount) {
  append_data_amount(out, amount, false, false, false);
}

void append_quantity(Buffer& out, const Node& number, bool exact, InstantFormatter& instants) {
  const bool shows_unit = number.slot != nullptr && number.slot->has_content_type;
  const Unit unit = shows_unit ? unit_of(number) : Unit::none;
  const bool rate = shows_unit && number.slot->frequency;
  const auto whole = [&] {
    return is_integer(number) ? integer_of(number) : saturate(floating_of(number));
  };
  if (is_time(number)) {
    if (shows_unit)
      append_time(out, number, exact, instants);
    else
      append_jdk_time(out, number, instants);
  } else if (is_unset(number)) {
    out.append("N/A");
  } else if (unit == Unit::percentage) {
    append_fixed(out, floating_of(number) * 100, exact ? 9 : 2);
    out.append('%');
  } else if (unit == Unit::bytes || unit == Unit::bits) {
    append_data_amount(out, whole(), unit == Unit::bits, rate, exact);
  } else if (unit == Unit::address) {
    out.append(fmt::format("0x{:08X}", static_cast<std::uint64_t>(whole())));
  } else {
    append_number(out, number);
    if (rate) out.append(" Hz");
  }
}

}  // namespace jfr::detail

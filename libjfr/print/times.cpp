#include "print/times.hpp"

#include <fmt/format.h>

#include <array>
#include <cstdlib>
#include <string_view>
#include <utility>

#include "print/numbers.hpp"

namespace jfr::detail::print {
namespace {

struct Magnitude {
  bool negative = false;
  std::uint64_t seconds = 0;
  std::int64_t nanos = 0;
};

Magnitude magnitude_of(read::Time time) {
  const auto seconds = static_cast<std::uint64_t>(time.seconds);
  if (time.seconds >= 0) return {false, seconds, time.nanos};
  if (time.nanos == 0) return {true, 0 - seconds, 0};
  return {true, ~seconds, base::kNanosPerSecond - time.nanos};
}

std::string format_date(std::int64_t year, const read::DateTime& date) {
  const char* plus = year > 9999 ? "+" : "";
  return fmt::format("{}{:04}-{:02}-{:02}", year < 0 ? "-" : plus, std::abs(year), date.month,
                     date.day);
}

void append_offset(base::Buffer& out, std::int32_t offset_seconds) {
  if (offset_seconds == 0) {
    out.append('Z');
    return;
  }
  const std::int32_t seconds = std::abs(offset_seconds);
  out.append(offset_seconds < 0 ? '-' : '+');
  append_digits(out, seconds / 3600, 2);
  out.append(':');
  append_digits(out, seconds / 60 % 60, 2);
  if (seconds % 60 == 0) return;
  out.append(':');
  append_digits(out, seconds % 60, 2);
}

// Appends a duration of less than a minute with three significant digits, in milliseconds or
// seconds. Returns false if it rounds up to a minute.
bool append_short_duration(base::Buffer& out, std::int64_t nanos) {
  std::int64_t step = 1;
  while (nanos >= 1000 * step) step *= 10;
  nanos = (nanos + step / 2) / step * step;
  if (nanos >= 60 * base::kNanosPerSecond) return false;
  if (nanos == 1000 * step) step *= 10;

  const std::int64_t unit = nanos < base::kNanosPerSecond ? 1'000'000 : base::kNanosPerSecond;
  append_integer(out, nanos / unit);
  std::size_t decimals = 0;
  for (std::int64_t scaled = step; scaled < unit; scaled *= 10) ++decimals;
  if (decimals > 0) {
    out.append('.');
    append_digits(out, nanos % unit / step, decimals);
  }
  out.append(unit == base::kNanosPerSecond ? " s" : " ms");
  return true;
}

}  // namespace

void InstantFormatter::move_to(std::int64_t seconds) {
  if (seconds == seconds_) return;
  seconds_ = seconds;
  const read::DateTime date = read::to_date_time(seconds);
  date_ = format_date(date.year, date);
  date_in_era_ = date.year > 0 ? date_ : format_date(1 - date.year, date);
  clock_ = fmt::format("{:02}:{:02}:{:02}", date.hour, date.minute, date.second);
}

void InstantFormatter::utc(base::Buffer& out, read::Time time) {
  move_to(time.seconds);
  out.append(date_);
  out.append('T');
  out.append(clock_);
  out.append('.');
  append_digits(out, time.nanos, 9);
  out.append('Z');
}

void InstantFormatter::with_offset(base::Buffer& out, read::Time time,
                                   std::int32_t offset_seconds) {
  move_to(time.seconds + offset_seconds);
  out.append(date_);
  out.append('T');
  const std::string_view clock = clock_;
  out.append(time.nanos == 0 && clock.ends_with(":00") ? clock.substr(0, 5) : clock);
  if (time.nanos != 0) {
    std::size_t digits = 9;
    for (; time.nanos % 1000 == 0; time.nanos /= 1000) digits -= 3;
    out.append('.');
    append_digits(out, time.nanos, digits);
  }
  append_offset(out, offset_seconds);
}

void InstantFormatter::clock_and_date(base::Buffer& out, read::Time time,
                                      std::int32_t offset_seconds, bool exact) {
  move_to(time.seconds + offset_seconds);
  out.append(clock_);
  out.append('.');
  if (exact)
    append_digits(out, time.nanos, 9);
  else
    append_digits(out, time.nanos / 1'000'000, 3);
  out.append(" (");
  out.append(date_in_era_);
  out.append(')');
}

void InstantFormatter::date_and_clock(base::Buffer& out, read::Time time) {
  move_to(time.seconds);
  out.append(date_in_era_ + " " + clock_);
}

void append_iso_duration(base::Buffer& out, read::Time time) {
  auto [negative, seconds, nanos] = magnitude_of(time);
  const std::string_view sign = negative ? "-" : "";
  out.append("PT");
  for (const auto& [amount, letter] :
       {std::pair(seconds / 3600, 'H'), std::pair(seconds / 60 % 60, 'M')}) {
    if (amount == 0) continue;
    out.append(sign);
    append_integer(out, amount);
    out.append(letter);
  }
  if (seconds >= 60 && seconds % 60 == 0 && nanos == 0) return;
  out.append(sign);
  append_integer(out, seconds % 60);
  if (nanos != 0) {
    std::size_t digits = 9;
    for (; nanos % 10 == 0; nanos /= 10) --digits;
    out.append('.');
    append_digits(out, nanos, digits);
  }
  out.append('S');
}

void append_rounded_duration(base::Buffer& out, read::Time time) {
  const auto [negative, seconds, nanos] = magnitude_of(time);
  if (seconds == 0 && nanos == 0) {
    out.append("0 s");
    return;
  }
  if (negative) out.append('-');
  if (seconds < 60 && append_short_duration(
                          out, static_cast<std::int64_t>(seconds) * base::kNanosPerSecond + nanos))
    return;

  struct Scale {
    std::uint64_t limit, large, small;  // in seconds
    std::string_view large_name, small_name;
  };
  static constexpr auto kScales = std::to_array<Scale>({{3600, 60, 1, " m ", " s"},
                                                        {86'400, 3600, 60, " h ", " m"},
                                                        {UINT64_MAX, 86'400, 3600, " d ", " h"}});
  for (const Scale& scale : kScales) {
    const std::uint64_t half =
        scale.small == 1 && nanos >= base::kNanosPerSecond / 2 ? 1 : scale.small / 2;
    const std::uint64_t rounded = (seconds + half) / scale.small * scale.small;
    if (rounded >= scale.limit) continue;
    append_integer(out, rounded / scale.large);
    out.append(scale.large_name);
    append_integer(out, rounded % scale.large / scale.small);
    out.append(scale.small_name);
    return;
  }
}

void append_exact_duration(base::Buffer& out, read::Time time) {
  const auto [negative, seconds, nanos] = magnitude_of(time);
  // The JDK converts the duration to a double, so a long one loses its last digits.
  if (const auto total = time.exactly(); total && seconds >= 1'000'000) {
    append_fixed(out, static_cast<double>(*total) / base::kNanosPerSecond, 9);
  } else {
    if (negative) out.append('-');
    append_integer(out, seconds);
    out.append('.');
    append_digits(out, nanos, 9);
  }
  out.append(" s");
}

void append_jdk_time(base::Buffer& out, const read::Node& node, InstantFormatter& instants) {
  const std::int64_t amount = read::integer_of(node);
  const read::Time time =
      read::time_of(amount, read::unit_of(node), node.chunk->clock().as_the_jdk_rounds());
  if (model::is_timestamp(read::unit_of(node))) {
    if (amount == read::kUnset)
      out.append("-999999999-01-01T00:00+18:00");
    else
      instants.with_offset(out, time, node.chunk->plans().utc_offset_seconds());
  } else if (amount == read::kUnset) {
    append_iso_duration(out, {format::kMinLong, 0});
  } else {
    append_iso_duration(out, amount == read::kForever
                                 ? read::Time{format::kMaxLong, base::kNanosPerSecond - 1}
                                 : time);
  }
}

}  // namespace jfr::detail::print

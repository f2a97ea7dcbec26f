#include "report/wording.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "print/escape.hpp"
#include "print/quantities.hpp"
#include "print/text_cells.hpp"
#include "print/times.hpp"
#include "report/report.hpp"

namespace jfr::detail::report {
namespace {

std::int64_t nearest_long(double number) {
  return std::isnan(number) ? 0 : std::llround(std::clamp(number, -9e18, 9e18));
}

// "10:21:05.123 (2026-01-01)".
std::string clock_and_date(std::int64_t time, std::int32_t utc_offset_seconds) {
  base::Buffer out;
  print::InstantFormatter().clock_and_date(out, read::Time::of(time), utc_offset_seconds, false);
  return std::string(out.text());
}

}  // namespace

std::string duration_text(double nanos) {
  base::Buffer out;
  print::append_rounded_duration(out, read::Time::of(nearest_long(nanos)));
  return std::string(out.text());
}

std::string bytes_text(double bytes) {
  base::Buffer out;
  print::append_bytes(out, nearest_long(bytes));
  return std::string(out.text());
}

std::string count_text(double count) {
  std::string digits = std::to_string(nearest_long(std::max(count, 0.0)));
  for (std::size_t at = digits.size(); at > 3; at -= 3) digits.insert(at - 3, ",");
  return digits;
}

std::string counted(double count, std::string_view noun) {
  return fmt::format("{} {}{}", count_text(count), noun, nearest_long(count) == 1 ? "" : "s");
}

std::string cpus_text(double cpus) {
  const std::string number = fmt::format("{:.3g}", cpus);
  return number + (number == "1" ? " CPU" : " CPUs");
}

std::string percent_text(double share) {
  return fmt::format("{:.{}f}%", share * 100, share > 0 && share < 0.01 ? 1 : 0);
}

std::string listed(const std::vector<std::string>& items) {
  std::string text;
  for (std::size_t i = 0; i < items.size(); ++i) {
    if (i > 0) text += i + 1 == items.size() ? " and " : ", ";
    text += items[i];
  }
  return text;
}

std::string clock_text(std::int64_t time, std::int32_t utc_offset_seconds) {
  const std::string both = clock_and_date(time, utc_offset_seconds);
  return both.substr(0, both.find(' '));
}

std::string date_text(std::int64_t time, std::int32_t utc_offset_seconds) {
  const std::string both = clock_and_date(time, utc_offset_seconds);
  const std::size_t begin = both.find('(') + 1;
  return both.substr(begin, both.size() - begin - 1);
}

std::string instant_text(std::int64_t time) {
  base::Buffer out;
  print::InstantFormatter().utc(out, read::Time::of(time));
  return std::string(out.text());
}

std::string name_text(std::string_view name) {
  constexpr std::size_t kLongestName = 160;
  return print::truncated(print::one_line_text(name), kLongestName, false);
}

std::string_view name_of(Severity severity) {
  return severity == Severity::problem ? "problem" : "note";
}

std::string value_text(double value, Series::Unit unit) {
  switch (unit) {
    case Series::Unit::share:
      return percent_text(value);
    case Series::Unit::bytes:
      return bytes_text(value);
    case Series::Unit::bytes_per_second:
      return bytes_text(value) + "/s";
    case Series::Unit::per_second:
      return count_text(value) + "/s";
    default:
      return fmt::format("{:.1f} threads", value);
  }
}

}  // namespace jfr::detail::report

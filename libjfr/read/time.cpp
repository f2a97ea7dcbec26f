#include "read/time.hpp"

#include <algorithm>
#include <chrono>
#include <string>

#include "base/text.hpp"
#include "format/tick_clock.hpp"

namespace jfr::detail::read {
namespace {

namespace chrono = std::chrono;

// std::chrono's years end at 32767, but the calendar repeats every 400.
constexpr std::int64_t kYearsPerCycle = 400;
constexpr std::int64_t kDaysPerCycle = 146'097;
constexpr std::int64_t kSecondsPerDay = 86'400;

class Scanner {
 public:
  explicit Scanner(std::string_view text) : text_(base::lower_case(base::trimmed(text))) {}

  bool done() const { return at_ == text_.size(); }
  bool ok() const { return ok_; }

  bool take(std::string_view word) {
    if (text_.compare(at_, word.size(), word) != 0) return false;
    at_ += word.size();
    return true;
  }
  void require(bool holds) { ok_ = ok_ && holds; }

  std::int64_t number(int least_digits, int most_digits, std::int64_t most = format::kMaxLong) {
    std::int64_t value = 0;
    int digits = 0;
    for (; digits < most_digits && digit(); ++digits) value = value * 10 + (text_[at_++] - '0');
    require(digits >= least_digits && value <= most);
    return value;
  }

  // Billionths, if a decimal point comes next.
  std::int64_t fraction() {
    if (!take(".") && !take(",")) return 0;
    const std::size_t start = at_;
    std::int64_t value = number(1, 9);
    for (std::size_t digits = at_ - start; digits < 9; ++digits) value *= 10;
    return value;
  }

 private:
  bool digit() const { return !done() && text_[at_] >= '0' && text_[at_] <= '9'; }

  std::string text_;
  std::size_t at_ = 0;
  bool ok_ = true;
};

std::int64_t scan_days(Scanner& scanner) {
  const bool negative = scanner.take("-");
  const bool has_sign = negative || scanner.take("+");
  const std::int64_t year = scanner.number(4, has_sign ? 9 : 4) * (negative ? -1 : 1);
  scanner.require(scanner.take("-"));
  const chrono::month month(static_cast<unsigned>(scanner.number(2, 2)));
  scanner.require(scanner.take("-"));
  const chrono::day day(static_cast<unsigned>(scanner.number(2, 2)));
  const chrono::year_month_day date(chrono::year(static_cast<int>(year % kYearsPerCycle)), month,
                                    day);
  scanner.require(date.ok());
  return chrono::sys_days(date).time_since_epoch().count() + year / kYearsPerCycle * kDaysPerCycle;
}

std::int64_t scan_zone(Scanner& scanner) {
  scanner.take(" ");
  if (scanner.take("z") || scanner.take("utc")) return 0;
  const bool west = scanner.take("-");
  scanner.require(west || scanner.take("+"));
  std::int64_t seconds = scanner.number(2, 2, 18) * 3600;
  for (const std::int64_t unit : {60, 1}) {
    if (scanner.take(":") || !scanner.done()) seconds += scanner.number(2, 2, 59) * unit;
  }
  return west ? -seconds : seconds;
}

}  // namespace

std::optional<std::int64_t> Time::exactly(std::int64_t per_second) const {
  const std::int64_t nanos_per_unit = base::kNanosPerSecond / per_second;
  // Towards zero first, so that the most negative amounts do not overflow on the way.
  const std::int64_t carry = seconds < 0 ? 1 : 0;
  std::int64_t amount = 0;
  if (nanos % nanos_per_unit != 0 || __builtin_mul_overflow(seconds + carry, per_second, &amount) ||
      __builtin_add_overflow(amount, nanos / nanos_per_unit - carry * per_second, &amount)) {
    return std::nullopt;
  }
  return amount;
}

std::int64_t Time::saturated_nanos() const {
  return std::max(exactly().value_or(seconds < 0 ? format::kMinLong : format::kMaxLong),
                  format::kMinLong + 1);
}

DateTime to_date_time(std::int64_t epoch_seconds) {
  const auto days = chrono::floor<chrono::duration<std::int64_t, chrono::days::period>>(
                        chrono::seconds(epoch_seconds))
                        .count();
  const auto in_day = static_cast<int>(epoch_seconds - days * kSecondsPerDay);
  const chrono::year_month_day date{chrono::sys_days(chrono::days(days % kDaysPerCycle))};
  return {.year = static_cast<int>(date.year()) + days / kDaysPerCycle * kYearsPerCycle,
          .month = static_cast<int>(static_cast<unsigned>(date.month())),
          .day = static_cast<int>(static_cast<unsigned>(date.day())),
          .hour = in_day / 3600,
          .minute = in_day / 60 % 60,
          .second = in_day % 60};
}

std::optional<Time> parse_instant(std::string_view text) {
  Scanner scanner(text);
  Time time{scan_days(scanner) * kSecondsPerDay};
  scanner.require(scanner.take("t") || scanner.take(" "));
  time.seconds += scanner.number(2, 2, 23) * 3600;
  scanner.require(scanner.take(":"));
  time.seconds += scanner.number(2, 2, 59) * 60;
  if (scanner.take(":")) {
    time.seconds += scanner.number(2, 2, 59);
    time.nanos = scanner.fraction();
  }
  time.seconds -= scan_zone(scanner);
  return scanner.ok() && scanner.done() ? std::optional(time) : std::nullopt;
}

}  // namespace jfr::detail::read

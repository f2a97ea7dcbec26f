// Parses durations and sizes with integer arithmetic, so that "1.001s" is exact.
#include "base/quantities.hpp"

#include <algorithm>
#include <array>
#include <span>
#include <string>

#include "base/text.hpp"

namespace jfr::detail::base {
namespace {

struct UnitScale {
  std::string_view name;
  std::int64_t factor;
};

constexpr auto kDurationUnits = std::to_array<UnitScale>({
    {"ns", 1},
    {"us", 1'000},
    {"ms", 1'000'000},
    {"s", kNanosPerSecond},
    {"m", 60 * kNanosPerSecond},
    {"min", 60 * kNanosPerSecond},
    {"h", 3600 * kNanosPerSecond},
    {"d", 86'400 * kNanosPerSecond},
});

constexpr auto kSizeUnits = std::to_array<UnitScale>({
    {"", 1},
    {"b", 1},
    {"k", 1 << 10},
    {"kb", 1 << 10},
    {"kib", 1 << 10},
    {"m", 1 << 20},
    {"mb", 1 << 20},
    {"mib", 1 << 20},
    {"g", 1 << 30},
    {"gb", 1 << 30},
    {"gib", 1 << 30},
});

constexpr std::string_view kDigits = "0123456789";
constexpr std::string_view kLetters = "abcdefghijklmnopqrstuvwxyz";

// A number and the unit after it, such as the "1.5 h" in "1.5 h 10 s".
struct Term {
  bool minus = false;
  std::string_view whole;
  std::string_view fraction;
  std::string_view unit;

  bool has_digits() const { return !whole.empty() || !fraction.empty(); }
  bool is_zero() const {
    return has_digits() && whole.find_first_not_of('0') == std::string_view::npos &&
           fraction.find_first_not_of('0') == std::string_view::npos;
  }
};

// Removes the leading characters of `text` that are among `characters`, and returns them.
std::string_view take_run(std::string_view& text, std::string_view characters) {
  const std::string_view run = text.substr(0, text.find_first_not_of(characters));
  text.remove_prefix(run.size());
  return run;
}

// Removes the first term from `text`, which is trimmed and in lower case.
Term take_term(std::string_view& text) {
  Term term;
  term.minus = text.starts_with('-');
  if (term.minus) text.remove_prefix(1);
  term.whole = take_run(text, kDigits);
  if (text.starts_with('.') || text.starts_with(',')) {
    text.remove_prefix(1);
    term.fraction = take_run(text, kDigits);
  }
  text = trimmed(text);
  term.unit = take_run(text, kLetters);
  text = trimmed(text);
  return term;
}

std::optional<std::int64_t> value_of(const Term& term, std::span<const UnitScale> units) {
  const auto unit = std::ranges::find(units, term.unit, &UnitScale::name);
  if (unit == units.end() || !term.has_digits() || (term.minus && !term.is_zero()))
    return std::nullopt;
  std::int64_t value = 0;
  for (const char digit : term.whole) {
    if (__builtin_mul_overflow(value, 10, &value) ||
        __builtin_add_overflow(value, (digit - '0') * unit->factor, &value))
      return std::nullopt;
  }
  // Working from the last digit to the first keeps the sum below ten units, for any length.
  std::int64_t part = 0;
  for (std::size_t i = term.fraction.size(); i-- > 0;)
    part = (part + (term.fraction[i] - '0') * unit->factor) / 10;
  if (__builtin_add_overflow(value, part, &value)) return std::nullopt;
  return value;
}

}  // namespace

std::optional<std::int64_t> parse_duration(std::string_view text) {
  const std::string lower = lower_case(trimmed(text));
  std::string_view rest = lower;
  Term term = take_term(rest);
  if (term.is_zero() && term.unit.empty() && rest.empty()) return 0;
  for (std::int64_t total = 0;; term = take_term(rest)) {
    const std::optional<std::int64_t> nanos = value_of(term, kDurationUnits);
    if (!nanos || __builtin_add_overflow(total, *nanos, &total)) return std::nullopt;
    if (rest.empty()) return total;
  }
}

std::optional<std::int64_t> parse_size(std::string_view text) {
  const std::string lower = lower_case(trimmed(text));
  std::string_view rest = lower;
  const Term term = take_term(rest);
  // "1,000" would be read as one byte, which nobody means.
  if (!rest.empty() || lower.find(',') != std::string::npos) return std::nullopt;
  return value_of(term, kSizeUnits);
}

}  // namespace jfr::detail::base

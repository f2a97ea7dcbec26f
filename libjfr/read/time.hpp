// Instants and durations, and their ISO 8601 text.
#pragma once

#include <compare>
#include <cstdint>
#include <optional>
#include <string_view>

namespace jfr::detail::read {

/// A duration, or an instant as the time since the epoch. It holds any long of any unit.
struct Time {
  std::int64_t seconds = 0;
  std::int64_t nanos = 0;  ///< 0 to 999,999,999, counted forwards even before the epoch.

  /// `per_second` divides a billion.
  static constexpr Time of(std::int64_t amount, std::int64_t per_second = 1'000'000'000) {
    const std::int64_t borrow = amount % per_second < 0 ? 1 : 0;
    return {amount / per_second - borrow,
            (amount % per_second + borrow * per_second) * (1'000'000'000 / per_second)};
  }

  /// In those units, if that is a whole number and fits.
  std::optional<std::int64_t> exactly(std::int64_t per_second = 1'000'000'000) const;
  /// Saturates, but never to the long that means "unset".
  std::int64_t saturated_nanos() const;

  friend auto operator<=>(const Time&, const Time&) = default;
};

struct DateTime {
  std::int64_t year = 0;
  int month = 0, day = 0, hour = 0, minute = 0, second = 0;
};

/// In the proleptic Gregorian calendar, for any year that a long of milliseconds reaches.
DateTime to_date_time(std::int64_t epoch_seconds);

/// "2026-01-01T00:00:00.5Z", with an offset in place of the Z, in either letter case, with a space
/// for the T, or without seconds. A time with no zone is ambiguous, and is refused.
std::optional<Time> parse_instant(std::string_view text);

}  // namespace jfr::detail::read

#include "scan/time_window.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>
#include <string>
#include <utility>

#include "base/quantities.hpp"
#include "base/text.hpp"

namespace jfr::detail::scan {
namespace {

constexpr std::int64_t kNanosPerDay = 86'400 * base::kNanosPerSecond;

std::int64_t saturating_add(std::int64_t a, std::int64_t b) {
  std::int64_t sum = 0;
  if (!__builtin_add_overflow(a, b, &sum)) return sum;
  return b < 0 ? format::kMinLong : format::kMaxLong;
}

// A time without a zone, as `print` shows it: "10:21:05.123", or "10:21:05.123 (2026-01-01)".
struct LocalTime {
  std::int64_t nanos = 0;  // since midnight, or with a date since the epoch
  bool has_date = false;

  static std::optional<LocalTime> parse(std::string_view text) {
    const std::size_t open = text.ends_with(')') ? text.find('(') : std::string_view::npos;
    const bool dated = open != std::string_view::npos;
    const std::string_view clock = base::trimmed(text.substr(0, open));
    const std::optional<read::Time> instant = read::parse_instant(fmt::format(
        "{}T{}{}Z", dated ? text.substr(open + 1, text.size() - open - 2) : "1970-01-01",
        clock.find(':') == 1 ? "0" : "", clock));
    return instant ? std::optional(LocalTime{instant->saturated_nanos(), dated}) : std::nullopt;
  }
};

class BoundParser {
 public:
  explicit BoundParser(read::RecordingState& recording) : recording_(recording) {}

  Result<std::int64_t> parse(std::string_view text) {
    if (const std::optional<read::Time> instant = read::parse_instant(text))
      return instant->saturated_nanos();
    const std::optional<LocalTime> local = LocalTime::parse(text);
    const bool from_end = text.starts_with('-');
    const std::optional<std::int64_t> offset =
        base::parse_duration(text.substr(from_end || text.starts_with('+') ? 1 : 0));
    if (!local && !offset) {
      return refusal(text,
                     "is not a time; give an instant with its zone (2026-01-01T12:00:00Z), a time "
                     "of day (12:00:00), or an offset from the start (30s) or the end (-5m)");
    }
    if (const Status measured = measure(); !measured) return measured.error();
    if (offset) return from_end ? saturating_add(end_, -*offset) : saturating_add(start_, *offset);
    return place(*local, text);
  }

 private:
  static Error refusal(std::string_view text, std::string_view cause) {
    return {ErrorCode::invalid_argument, fmt::format("\"{}\" {}", text, cause)};
  }

  Status measure() {
    if (std::exchange(measured_, true)) return {};
    if (Status repeatable = recording_.make_repeatable(); !repeatable) return repeatable;
    read::ChunkStream chunks = recording_.chunks();
    while (const read::ChunkPtr chunk = chunks.next()) {
      start_ = std::min(start_, chunk->header().start_nanos);
      end_ = std::max(end_, chunk->end_nanos());
      zones_.insert(chunk->plans().utc_offset_seconds());
    }
    return {};
  }

  // A time of day is taken on the day that puts it inside the recording, or else nearest to it.
  Result<std::int64_t> place(const LocalTime& local, std::string_view text) const {
    if (zones_.empty()) return local.nanos;
    if (zones_.size() > 1)
      return refusal(text,
                     "is ambiguous, since the chunks have different time zones; give an instant "
                     "with its zone");
    const std::int64_t in_utc =
        saturating_add(local.nanos, -base::kNanosPerSecond * *zones_.begin());
    if (local.has_date) return in_utc;
    const std::int64_t wait =
        ((in_utc - start_ % kNanosPerDay) % kNanosPerDay + kNanosPerDay) % kNanosPerDay;
    const std::int64_t first = saturating_add(start_, wait);
    if (saturating_add(first, kNanosPerDay) <= end_)
      return refusal(
          text,
          "comes more than once in the recording; add the date, as in \"12:00:00 (2026-01-01)\"");
    const bool day_before = saturating_add(end_, kNanosPerDay - wait) < first;
    return day_before ? saturating_add(first, -kNanosPerDay) : first;
  }

  read::RecordingState& recording_;
  bool measured_ = false;
  std::int64_t start_ = format::kMaxLong;
  std::int64_t end_ = format::kMinLong;
  std::set<std::int32_t> zones_;  // in seconds ahead of UTC
};

}  // namespace

Result<TimeWindow> TimeWindow::make(const Filter& filter, read::RecordingState& recording) {
  TimeWindow window;
  BoundParser parser(recording);
  for (const auto& [text, bound] :
       {std::pair(&filter.from, &window.from), std::pair(&filter.to, &window.to)}) {
    if (text->empty()) continue;
    const Result<std::int64_t> time = parser.parse(base::trimmed(*text));
    if (!time) return time.error();
    *bound = *time;
  }
  return window;
}

std::int64_t end_of(const read::EventTicks& ticks, const format::TickClock& clock) {
  return saturating_add(clock.time(ticks.start),
                        std::max<std::int64_t>(clock.span(ticks.duration), 0));
}

}  // namespace jfr::detail::scan

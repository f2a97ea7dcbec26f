// Turns the times of a Filter into nanoseconds since the epoch.
#pragma once

#include <cstdint>
#include <optional>

#include <jfr/reader.hpp>

#include "read/node.hpp"
#include "read/recording_state.hpp"

namespace jfr::detail::scan {

/// From `from` on, and before `to`. A bound that is not set is open.
struct TimeWindow {
  /// A time that is not an instant costs an extra pass over the chunks.
  static Result<TimeWindow> make(const Filter& filter, read::RecordingState& recording);

  bool bounded() const { return from || to; }
  bool contains(std::int64_t time) const { return (!from || time >= *from) && (!to || time < *to); }
  /// Whether an event starts inside, or starts earlier and lasts into the window.
  bool overlaps(std::int64_t start, std::int64_t end) const {
    return contains(start) || (from && start < *from && end > *from && contains(*from));
  }

  std::optional<std::int64_t> from;
  std::optional<std::int64_t> to;
};

/// The end of an event in nanoseconds since the epoch. It is never before the event's start.
std::int64_t end_of(const read::EventTicks& ticks, const format::TickClock& clock);

}  // namespace jfr::detail::scan

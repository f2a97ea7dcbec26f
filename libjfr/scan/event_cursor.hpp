// Iterates over the events of one chunk on one thread, and reports those that cannot be decoded.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>

#include "read/chunk.hpp"
#include "read/node.hpp"
#include "scan/selection.hpp"

namespace jfr::detail::scan {

/// Sums up a chunk's unreadable events in one report, which names the first and gives their number.
class LostEvents {
 public:
  void add(const read::Chunk& chunk, const format::Record& record, format::Fault fault);
  void add(const LostEvents& others);
  /// Whether every field of the event lies inside its record. If not, the event is added to the
  /// report.
  bool check(const read::Chunk& chunk, const model::Layout& type, const format::Record& record);
  void report(const read::Chunk& chunk);

 private:
  const std::uint8_t* first_ = nullptr;
  std::string cause_;
  std::size_t count_ = 0;
};

/// Delivers the events that are selected and sound. An event is sound if all its fields lie inside
/// its record. The unsound events are reported when the cursor reaches the end.
class EventCursor {
 public:
  /// With `and_contexts` it also delivers events that have a contextual field and are not selected.
  EventCursor(const read::Chunk& chunk, const Selection& selection, bool and_contexts = false);

  /// Skips the records before `offset`, which must be the offset of a record in the chunk.
  void start_at(std::uint64_t offset) { at_ = std::max(at_, chunk_->begin() + offset); }
  std::optional<read::Node> next();

  /// These describe the last event that was delivered.
  bool selected() const { return selected_; }
  const format::Record& record() const { return record_; }

 private:
  const read::Chunk* chunk_;
  ChunkSelection selection_;
  bool and_contexts_;
  const std::uint8_t* at_;
  LostEvents lost_;
  bool selected_ = false;
  format::Record record_;
};

}  // namespace jfr::detail::scan

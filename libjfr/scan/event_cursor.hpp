#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>

#include "read/chunk.hpp"
#include "read/node.hpp"
#include "scan/selection.hpp"

namespace jfr::detail::scan {

/// Folds a chunk's unreadable events into one report: the first, and how many there were.
class LostEvents {
 public:
  void add(const read::Chunk& chunk, const format::Record& record, format::Fault fault);
  void add(const LostEvents& others);
  /// Whether every field of the event lies inside its record. If not, it is added.
  bool check(const read::Chunk& chunk, const model::Layout& type, const format::Record& record);
  void report(const read::Chunk& chunk);

 private:
  const std::uint8_t* first_ = nullptr;
  std::string cause_;
  std::size_t count_ = 0;
};

/// Goes through one chunk's events. It delivers those that are selected and whose every field lies
/// inside their record, and reports the unsound ones when it reaches the end.
class EventCursor {
 public:
  /// With `and_contexts` it also delivers events that have a contextual field and are not selected.
  EventCursor(const read::Chunk& chunk, const Selection& selection, bool and_contexts = false);

  /// Leaves out the records before that offset in the chunk, which is a record's.
  void start_at(std::uint64_t offset) { at_ = chunk_->begin() + offset; }
  std::optional<read::Node> next();

  /// About the last event delivered.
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

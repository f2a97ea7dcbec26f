#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>

#include "read/chunk.hpp"
#include "read/node.hpp"
#include "read/selection.hpp"

namespace jfr::detail {

/// Folds a chunk's unreadable events into one report: the first, and how many there were.
class LostEvents {
 public:
  void add(const Chunk& chunk, const Record& record, Fault fault);
  void add(const LostEvents& others);
  /// Whether every field of the event lies inside its record. If not, it is added.
  bool check(const Chunk& chunk, const Layout& type, const Record& record);
  void report(const Chunk& chunk);

 private:
  const std::uint8_t* first_ = nullptr;
  std::string cause_;
  std::size_t count_ = 0;
};

/// A chunk's records from that offset on.
struct ChunkRest {
  ChunkPtr chunk;
  std::uint64_t offset = ChunkHeader::kSize;
};

/// Goes through one chunk's events. It delivers those that are selected and whose every field lies
/// inside their record, and reports the unsound ones when it reaches the end.
class EventCursor {
 public:
  /// With `and_contexts` it also delivers events that have a contextual field and are not selected.
  EventCursor(const Chunk& chunk, const Selection& selection, bool and_contexts = false);

  /// Leaves out the records before that offset in the chunk, which is a record's.
  void start_at(std::uint64_t offset) { at_ = chunk_->begin() + offset; }
  std::optional<Node> next();

  /// About the last event delivered.
  bool selected() const { return selected_; }
  const Record& record() const { return record_; }

 private:
  const Chunk* chunk_;
  ChunkSelection selection_;
  bool and_contexts_;
  const std::uint8_t* at_;
  LostEvents lost_;
  bool selected_ = false;
  Record record_;
};

}  // namespace jfr::detail

// Writes a new recording from the events of another. Repair, scrub and merge all use it, and differ
// only in the events that they pass to it and in their Edits.
#pragma once

#include <atomic>
#include <cstdint>
#include <map>
#include <memory>

#include <jfr/reader.hpp>

#include "read/output_limit.hpp"
#include "read/runs.hpp"
#include "rewrite/value_copier.hpp"

namespace jfr::detail::rewrite {

/// Writes one output chunk for each input chunk. The output has mended types, a single clock, and
/// only the constants that its events use. Since the clock no longer tells runs apart, the last
/// chunk of each run is marked as a last chunk.
class Transcoder {
 public:
  Transcoder(Edits edits, const Output& output) : edits_(std::move(edits)), output_(output) {}

  /// Both chunks must live until end_chunk(). `earlier` supplies the constants that `chunk` lacks.
  void begin_chunk(const read::Chunk& chunk, const read::Chunk* earlier = nullptr);
  /// Copies a sound event of the chunk. Returns false if its type had to be left out.
  bool add(const read::Node& event, std::uint64_t stack = 0);
  /// The fast path of add(), which also accepts unchecked events. Returns false if
  /// FlatCopier::copy() does.
  bool add_if_flat(const model::Layout& type, const format::Record& record) {
    return copier_->flat().copy(type, record, events_);
  }
  /// A copier that other threads may use until end_chunk(). It is null if that chunk has not begun.
  const FlatCopier* flat_copier_for(const read::Chunk& chunk) const {
    return chunk_.load(std::memory_order_acquire) == &chunk ? &copier_->flat() : nullptr;
  }
  void add_copied(base::Bytes records) { events_.append(records); }
  /// Adds a stack to the output, and returns its key for add(). The key is 0 if events of that type
  /// cannot have a stack.
  std::uint64_t make_stack(const model::Layout& event_type, const Datum& stack);
  /// Extends the chunk's duration to at least that time.
  void cover(std::int64_t end_nanos) { end_nanos_ = std::max(end_nanos_, end_nanos); }
  Result<ReferenceCounts> end_chunk();

  /// Writes the chunk that end_chunk() has made ready. Another thread may go on with the next chunk
  /// meanwhile, but must not call end_chunk() or close().
  Status flush();

  /// Whether no chunk has ended yet.
  bool empty() const { return !held_; }
  Status close();

 private:
  struct Encoded {
    format::ChunkHeader header;
    base::Buffer head;  // room for the header, the metadata and the checkpoint
    base::Buffer events;
  };

  std::int64_t unused_start(std::int64_t nanos);
  Status write(Encoded& chunk);

  Edits edits_;
  const Output& output_;
  read::OutputLimit limit_;
  std::uint64_t read_ = 0;
  read::RunTracker runs_;
  TypeIds ids_;
  OutputPools pools_;
  std::int64_t origin_nanos_ = 0;
  // Maps each start time that is taken to the next one to try.
  std::map<std::int64_t, std::int64_t> starts_;
  std::unique_ptr<Translation> translation_;

  std::atomic<const read::Chunk*> chunk_ = nullptr;
  std::unique_ptr<ValueCopier> copier_;
  std::int64_t end_nanos_ = 0;
  base::Buffer events_;
  base::Buffer scratch_;
  std::unique_ptr<Encoded> held_;  // held back until it is known whether it is the last chunk
  std::unique_ptr<Encoded> ready_;
  base::Buffer spare_;  // the buffer of a written chunk, for reuse
};

}  // namespace jfr::detail::rewrite

// The one way from a recording to another. Repair, scrub and merge differ only in the events that
// they pass it, and in their Edits.
#pragma once

#include <atomic>
#include <cstdint>
#include <map>
#include <memory>

#include <jfr/reader.hpp>

#include "read/output_limit.hpp"
#include "rewrite/value_copier.hpp"

namespace jfr::detail::rewrite {

/// Writes a chunk for each that it is given, with sound types, one clock, and only the constants
/// that its events use.
class Transcoder {
 public:
  Transcoder(Edits edits, const Output& output) : edits_(std::move(edits)), output_(output) {}

  /// Both chunks must live until end_chunk(). `earlier` is as for ValueCopier.
  void begin_chunk(const read::Chunk& chunk, const read::Chunk* earlier = nullptr);
  /// Takes a sound event of the chunk. False if its type had to be left out.
  bool add(const read::Node& event, std::uint64_t stack = 0);
  /// The same, more quickly and for any event of the chunk, if FlatCopier::copy() takes it.
  bool add_if_flat(const model::Layout& type, const format::Record& record) {
    return copier_->flat().copy(type, record, events_);
  }
  /// For another thread to copy events with until end_chunk(); null if that chunk has not begun.
  const FlatCopier* flat_copier_for(const read::Chunk& chunk) const {
    return chunk_.load(std::memory_order_acquire) == &chunk ? &copier_->flat() : nullptr;
  }
  void add_copied(base::Bytes records) { events_.append(records); }
  /// A key for add(), for events of that type; 0 if they cannot have one.
  std::uint64_t make_stack(const model::Layout& event_type, const Datum& stack);
  /// Makes the chunk last until then at least.
  void cover(std::int64_t end_nanos) { end_nanos_ = std::max(end_nanos_, end_nanos); }
  Result<ReferenceCounts> end_chunk();

  /// Writes what end_chunk() has made ready. Of the other members, only end_chunk() and close()
  /// must wait for it to return.
  Status flush();

  /// Whether no chunk was given.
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
  TypeIds ids_;
  OutputPools pools_;
  std::int64_t origin_nanos_ = 0;
  std::map<std::int64_t, std::int64_t> starts_;  // each that is taken, to the next to try
  std::unique_ptr<Translation> translation_;

  std::atomic<const read::Chunk*> chunk_ = nullptr;
  std::unique_ptr<ValueCopier> copier_;
  std::int64_t end_nanos_ = 0;
  base::Buffer events_;
  base::Buffer scratch_;
  std::unique_ptr<Encoded> held_;  // until it is known whether it is the last
  std::unique_ptr<Encoded> ready_;
  base::Buffer spare_;  // the room of a chunk that has been written
};

}  // namespace jfr::detail::rewrite

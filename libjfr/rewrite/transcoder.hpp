// The one way from a recording to another. Repair, scrub and merge differ only in the events that
// they pass it, and in their Edits.
#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <optional>

#include <jfr/reader.hpp>

#include "read/output_limit.hpp"
#include "read/recording_state.hpp"
#include "rewrite/value_copier.hpp"

namespace jfr::detail {

/// Writes a chunk for each that it is given, with sound types, one clock, and only the constants
/// that its events use.
class Transcoder {
 public:
  Transcoder(Edits edits, const Output& output) : edits_(std::move(edits)), output_(output) {}

  /// Both chunks must live until end_chunk(). `earlier` is as for ValueCopier.
  void begin_chunk(const Chunk& chunk, const Chunk* earlier = nullptr);
  /// Takes a sound event of the chunk. False if its type had to be left out.
  bool add(const Node& event, std::uint64_t stack = 0);
  /// A key for add(), for events of that type; 0 if they cannot have one.
  std::uint64_t make_stack(const Layout& event_type, const Datum& stack);
  /// Makes the chunk last until then at least.
  void cover(std::int64_t end_nanos) { end_nanos_ = std::max(end_nanos_, end_nanos); }
  Result<ReferenceCounts> end_chunk();

  /// Calls copy(chunk) between begin_chunk() and end_chunk() for each whole chunk, while other
  /// threads read ahead.
  Status copy_chunks(RecordingState& recording, const std::function<void(const Chunk&)>& copy);

  /// Whether no chunk was given.
  bool empty() const { return !held_; }
  Status close();

 private:
  struct Encoded {
    ChunkHeader header;
    Buffer head;  // room for the header, the metadata and the checkpoint
    Buffer events;
  };

  std::int64_t unused_start(std::int64_t nanos);
  Status write_held();

  Edits edits_;
  const Output& output_;
  OutputLimit limit_;
  std::uint64_t read_ = 0;
  TypeIds ids_;
  OutputPools pools_;
  std::int64_t origin_nanos_ = 0;
  std::map<std::int64_t, std::int64_t> starts_;  // each that is taken, to the next to try
  std::unique_ptr<Translation> translation_;

  const Chunk* chunk_ = nullptr;
  std::unique_ptr<ValueCopier> copier_;
  std::int64_t end_nanos_ = 0;
  Buffer events_;
  Buffer scratch_;
  std::unique_ptr<Encoded> held_;  // until it is known whether it is the last
};

}  // namespace jfr::detail

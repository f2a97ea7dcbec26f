// The interface between a ChunkWriter and its output.
#pragma once

#include <cstring>
#include <functional>
#include <utility>

#include <jfr/result.hpp>

#include "base/buffer.hpp"
#include "base/zstd_frame.hpp"
#include "format/chunk_header.hpp"

namespace jfr::detail::write {

/// Receives chunks, piece by piece.
class Sink {
 public:
  Sink() = default;
  Sink(const Sink&) = delete;
  Sink& operator=(const Sink&) = delete;
  Sink(Sink&&) = delete;
  Sink& operator=(Sink&&) = delete;
  virtual ~Sink() = default;

  /// Appends `records` to the current chunk, which `header` then describes.
  /// After a sealed chunk, the next call starts another.
  virtual Status write(const format::ChunkHeader& header, base::Bytes records, bool sealed) = 0;
  /// Called after a failure. It ends the current chunk at its last successful write, or drops the
  /// chunk if none of it has been output.
  virtual void abandon() = 0;
  /// Called after the last chunk.
  virtual Status finish() { return {}; }
};

using DeliverChunk = std::function<Status(base::Bytes)>;

/// Returns a function that passes each chunk to `deliver` as one zstd frame.
inline DeliverChunk compressing(DeliverChunk deliver) {
  return [next = std::move(deliver)](base::Bytes chunk) {
    base::Buffer frame;
    const Status compressed = base::compress_frame(chunk, frame);
    return compressed ? next(frame.bytes()) : compressed;
  };
}

/// A sink for outputs that cannot seek back to update a header. It delivers each chunk whole, once
/// that is sealed.
class WholeChunkSink final : public Sink {
 public:
  explicit WholeChunkSink(DeliverChunk deliver) : deliver_(std::move(deliver)) {}

  Status write(const format::ChunkHeader& header, base::Bytes records, bool sealed) override {
    if (chunk_.empty()) chunk_.fill(format::ChunkHeader::kSize, 0);
    chunk_.append(records);
    if (!sealed) return {};
    std::memcpy(chunk_.data(), header.encode().data(), format::ChunkHeader::kSize);
    Status delivered = deliver_(chunk_.bytes());
    chunk_.clear();
    return delivered;
  }
  void abandon() override { chunk_.clear(); }

 private:
  DeliverChunk deliver_;
  base::Buffer chunk_;
};

}  // namespace jfr::detail::write

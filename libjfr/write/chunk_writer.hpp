// The core of both the Writer and the recorder: it assembles chunks.
#pragma once

#include <cstdint>
#include <memory>
#include <string_view>
#include <unordered_map>

#include <jfr/result.hpp>
#include <jfr/writer.hpp>

#include "base/buffer.hpp"
#include "format/chunk_header.hpp"
#include "model/metadata.hpp"
#include "write/constant_pools.hpp"
#include "write/sink.hpp"

namespace jfr::detail::write {

Status check_options(const WriterOptions& options);

/// Assembles encoded events into chunks, with the metadata and the constants that they need. It is
/// single-threaded and deterministic, and keeps everything in memory until the next flush.
class ChunkWriter {
 public:
  /// `options` have passed check_options().
  ChunkWriter(std::unique_ptr<Sink> sink, WriterOptions options);

  Status declare(const Schema& schema);
  /// Finds a type. A built-in or generated type is declared on its first use.
  Result<const model::Layout*> layout_of(std::string_view name);
  Result<const model::Layout*> layout_of(const wire::GeneratedType& type);

  ConstantPools& pools() { return pools_; }

  /// `other_fields` are the encoded fields after startTime.
  Status write_event(const model::Layout& type, std::int64_t start_ticks, base::Bytes other_fields);

  /// Appends whole event records without checking them. They must be well formed, and refer only to
  /// constants that this chunk has already.
  void append_records(base::Bytes records);

  /// Writes everything pending to the sink. The chunk is then readable, but stays open for more
  /// events.
  Status flush() { return emit(Ending::flush); }
  /// Writes everything pending and ends the chunk.
  Status seal() { return emit(Ending::chunk); }
  /// Seals the chunk if it has events.
  Status rotate();
  Status close();
  /// Recovers from a failure: it drops what the sink has not received, and starts a new chunk.
  void start_over();

  /// The chunk's size so far, and the part of it that the sink has not received.
  std::uint64_t size() const { return chunk_size() + pools_.pending_size(); }
  std::uint64_t unflushed() const { return records_.size() + pools_.pending_size(); }
  const model::TypeTable& types() const { return metadata_.types; }
  /// The failure that stopped this writer, if there was one.
  const Status& status() const { return status_; }

 private:
  enum class Ending : std::uint8_t { flush, chunk, recording };

  void start_chunk(std::int64_t ticks);
  void extend_time_range(const model::Layout& type, std::int64_t start_ticks,
                         base::Bytes other_fields);
  std::uint64_t chunk_size() const { return header_.size + records_.size(); }
  void append_metadata();
  void append_checkpoint();
  Status emit(Ending ending);

  std::unique_ptr<Sink> sink_;
  WriterOptions options_;
  model::Metadata metadata_;
  std::unordered_map<const wire::GeneratedType*, const model::Layout*> generated_;
  ConstantPools pools_;
  Status status_;

  format::ChunkHeader header_;  // as last written to the sink
  base::Buffer records_;        // not yet written to the sink
  base::Buffer payload_;
  std::int64_t start_ticks_ = 0;
  std::int64_t end_ticks_ = 0;
  std::size_t types_in_chunk_ = 0;
  bool has_events_ = false;
};

}  // namespace jfr::detail::write

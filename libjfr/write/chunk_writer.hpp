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

/// Lays encoded events out as chunks, with the metadata and the constants that they need.
/// It is single-threaded and deterministic, and holds everything until the next flush.
class ChunkWriter {
 public:
  /// `options` have passed check_options().
  ChunkWriter(std::unique_ptr<Sink> sink, WriterOptions options);

  Status declare(const Schema& schema);
  /// A declared type, or a built-in one, which this declares.
  Result<const model::Layout*> layout_of(std::string_view name);
  Result<const model::Layout*> layout_of(const wire::GeneratedType& type);

  ConstantPools& pools() { return pools_; }

  /// `other_fields` are the encoded fields after startTime.
  Status write_event(const model::Layout& type, std::int64_t start_ticks, base::Bytes other_fields);

  /// Appends whole event records that are known to be sound and to hold no reference.
  void append_records(base::Bytes records);

  /// Gives the sink all that it lacks, as a readable chunk that goes on.
  Status flush() { return emit(Ending::flush); }
  Status seal() { return emit(Ending::chunk); }
  /// Seals the chunk if it has events.
  Status rotate();
  Status close();
  /// After a failure: drops what the sink lacks, and goes on with a new chunk.
  void start_over();

  /// The bytes of the chunk so far, and those of them that the sink lacks.
  std::uint64_t size() const { return chunk_size() + pools_.pending_size(); }
  std::uint64_t unflushed() const { return records_.size() + pools_.pending_size(); }
  const model::TypeTable& types() const { return metadata_.types; }
  /// The failure that stopped it, if any.
  const Status& status() const { return status_; }

 private:
  enum class Ending : std::uint8_t { flush, chunk, recording };

  void start_chunk(std::int64_t ticks);
  void cover(const model::Layout& type, std::int64_t start_ticks, base::Bytes other_fields);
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

  format::ChunkHeader header_;  // as the sink has it
  base::Buffer records_;        // that the sink does not have yet
  base::Buffer payload_;
  std::int64_t start_ticks_ = 0;
  std::int64_t end_ticks_ = 0;
  std::size_t types_in_chunk_ = 0;
  bool has_events_ = false;
};

}  // namespace jfr::detail::write

// Divides a stream into parts that other processes can read, each from one file.
#pragma once

#include <cstdint>
#include <vector>

#include "arrow/request.hpp"
#include "read/chunk_stream.hpp"

namespace jfr::detail::arrow {

/// All that a process needs to read a part without the other files. Its filter has only instants as
/// times, since an offset counts from the start of the whole recording.
struct PartDescription {
  static Result<PartDescription> decode(base::Bytes bytes);
  std::vector<std::uint8_t> encode() const;

  ChunkRun chunks;
  Request request;
  unsigned threads = 0;
  Limits limits;
  bool skip_damage = false;
};

/// Joins chunks that follow each other until a run has `size` bytes. A compressed file is not
/// divided by size, because each part would have to decompress all that comes before it.
std::vector<ChunkRun> join_chunks(const std::vector<ChunkRun>& chunks, std::uint64_t size);

/// Starts a pass over a run, which logs to `recording` and has its options.
Result<read::ChunkStream> chunks_of(const ChunkRun& run, const read::RecordingState& recording);

}  // namespace jfr::detail::arrow

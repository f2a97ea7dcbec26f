// Recognizes a chunk that has been read before, so that its events count once.
//
// Two dumps of one JVM share their earlier chunks. Two copies of a live file share the start of a
// chunk, up to the flush at which the first copy was made.
#pragma once

#include <cstdint>
#include <unordered_set>

#include "read/chunk.hpp"

namespace jfr::detail::read {

/// Keeps a 64-bit hash for each flush of each chunk, and none of their bytes. Not thread-safe.
class RepeatedChunks {
 public:
  /// Returns the first record of a whole chunk that no earlier chunk has had. That is the chunk's
  /// end if all of it is a repeat.
  const std::uint8_t* first_new_record(const Chunk& chunk);

 private:
  std::unordered_set<std::uint64_t> flushes_;  // the hash of a chunk up to each of its checkpoints
  std::unordered_set<std::uint64_t> ends_;     // the hash of each whole chunk
};

}  // namespace jfr::detail::read

#include "read/repeated_chunks.hpp"

#define XXH_INLINE_ALL
#include <xxhash.h>

#include <array>

namespace jfr::detail::read {

// Of the header, only the chunk's start goes into the hash. The rest changes with each flush.
const std::uint8_t* RepeatedChunks::first_new_record(const Chunk& chunk) {
  const format::ChunkHeader& header = chunk.header();
  const std::array start = {header.start_nanos, header.start_ticks, header.ticks_per_second};
  std::uint64_t hash = XXH3_64bits_withSeed(start.data(), sizeof start, KeyHash::seed());
  const std::uint8_t* reached = chunk.first_record();
  const std::uint8_t* first_new = reached;
  const auto hash_up_to = [&](const std::uint8_t* end) {
    hash = XXH3_64bits_withSeed(reached, static_cast<std::size_t>(end - reached), hash);
    reached = end;
    if (ends_.contains(hash)) first_new = end;
    return !flushes_.insert(hash).second;
  };
  for (const format::Record& checkpoint : chunk.find_checkpoints()) {
    if (checkpoint.end > reached && checkpoint.end < chunk.end()) hash_up_to(checkpoint.end);
  }
  const bool seen = hash_up_to(chunk.end());
  ends_.insert(hash);
  return seen ? chunk.end() : first_new;
}

}  // namespace jfr::detail::read

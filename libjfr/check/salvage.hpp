// Finds what is sound in a chunk whose header, framing or end may be damaged.
#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "read/chunk_cutter.hpp"
#include "read/plan_cache.hpp"

namespace jfr::detail::check {

struct Salvage {
  /// The chunk with its plans and constants, or null if its types are unknown.
  read::ChunkPtr chunk;
  std::vector<format::Record> events;  ///< The sound events.
  bool intact = false;                 ///< Whether the chunk is finished, and its records fill it.
  /// Whether the previous chunk is from the same run of the producer, and has the same types.
  bool continues = false;
  bool borrowed_types = false;

  std::uint64_t past_flush = 0;  ///< How many of `events` lie after the last flush.
  std::uint64_t bad_events = 0;
  std::uint64_t bad_checkpoints = 0;
  std::uint64_t bad_bytes = 0;  ///< Bytes in stretches that are neither records nor all zeros.
};

/// It must be given the pieces that have a header, in file order.
class Salvager {
 public:
  explicit Salvager(const Limits& limits) : limits_(limits) {}
  Salvage salvage(const read::Piece& piece);

 private:
  std::shared_ptr<const read::Plans> own_plans(const read::Piece& piece, const read::Chunk& chunk);

  Limits limits_;
  read::PlanCache cache_;
  std::shared_ptr<const read::Plans> plans_;  // of the previous chunk
  format::ChunkHeader previous_;
};

}  // namespace jfr::detail::check

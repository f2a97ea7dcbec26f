// Finds what is sound in a chunk whose header, framing or end may be damaged.
#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "read/chunk_cutter.hpp"
#include "read/plan_cache.hpp"

namespace jfr::detail::check {

struct Salvage {
  /// With its plans and its constants; null if its types are unknown.
  read::ChunkPtr chunk;
  std::vector<format::Record> events;  ///< The sound ones.
  bool intact = false;                 ///< It is finished, and its records fill it.
  /// The previous chunk is of the same run and has the same types.
  bool continues = false;
  bool borrowed_types = false;

  std::uint64_t past_flush = 0;  ///< Of `events`.
  std::uint64_t bad_events = 0;
  std::uint64_t bad_checkpoints = 0;
  std::uint64_t bad_bytes = 0;  ///< In runs that are neither records nor all zeros.
};

/// Takes the pieces that have a header, in order.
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

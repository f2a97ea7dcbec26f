// Checks the framing of a chunk's records, and its checkpoints and constants.
#pragma once

#include <cstdint>
#include <vector>

#include "check/findings.hpp"

namespace jfr::detail::check {

struct CheckedChunk {
  struct Constant {
    const model::Layout* type;
    std::uint64_t key;
    base::Bytes value;
  };

  read::ChunkPtr chunk;
  std::vector<Constant> constants;  ///< By their numbers in its PoolIndex.
};

CheckedChunk check_constants(const read::ChunkPtr& chunk, Findings& findings);
/// Reports keys whose value differs from that in the previous chunk, since the JDK would use the
/// old value.
void check_keys(const CheckedChunk& previous, const CheckedChunk& current, Findings& findings);

}  // namespace jfr::detail::check

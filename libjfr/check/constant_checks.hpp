// The rules on the framing of a chunk's records, and on its checkpoints.
#pragma once

#include <cstdint>
#include <vector>

#include "check/findings.hpp"

namespace jfr::detail {

struct CheckedChunk {
  struct Constant {
    const Layout* type;
    std::uint64_t key;
    Bytes value;
  };

  ChunkPtr chunk;
  std::vector<Constant> constants;  ///< By their numbers in its PoolIndex.
};

CheckedChunk check_constants(const ChunkPtr& chunk, Findings& findings);
/// The JDK takes a key's value from the previous chunk, if that has the key.
void check_keys(const CheckedChunk& previous, const CheckedChunk& current, Findings& findings);

}  // namespace jfr::detail

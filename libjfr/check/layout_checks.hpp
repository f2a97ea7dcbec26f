// The rules on a chunk as a whole, and on its metadata.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <set>

#include "check/findings.hpp"
#include "read/chunk_cutter.hpp"
#include "read/plan_cache.hpp"

namespace jfr::detail::check {

/// Takes the pieces in order.
class LayoutChecks {
 public:
  LayoutChecks(const model::TypeTable& schema, const Limits& limits)
      : schema_(schema), limits_(limits) {}

  /// The piece's chunk, with its plans, if that is whole enough for its records to be checked.
  read::ChunkPtr check(const read::Piece& piece, Findings& findings);

 private:
  void check_clock(const read::Piece& piece, Findings& findings);
  void check_metadata(read::Chunk& chunk, bool whole, Findings& findings);
  void check_types(const read::Plans& plans, const Findings::Where& where,
                   Findings& findings) const;

  const model::TypeTable& schema_;
  Limits limits_;
  std::optional<format::ChunkHeader> first_;
  std::set<std::int64_t> starts_;
  read::PlanCache cache_;
  std::shared_ptr<const read::Plans> plans_;  // the previous chunk's
  std::uint64_t metadata_id_ = 0;
  std::shared_ptr<const read::Plans> kept_;  // of the first in the run of chunks with that id
};

}  // namespace jfr::detail::check

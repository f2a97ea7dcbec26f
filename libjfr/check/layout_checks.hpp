// Checks a chunk's extent, its header and its metadata.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <set>

#include "check/findings.hpp"
#include "read/chunk_cutter.hpp"
#include "read/plan_cache.hpp"

namespace jfr::detail::check {

/// It must be given the pieces in file order.
class LayoutChecks {
 public:
  LayoutChecks(const model::TypeTable& schema, const Limits& limits)
      : schema_(schema), limits_(limits) {}

  /// Returns the piece's chunk with its plans, or null if its records cannot be checked.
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
  // The plans that the JDK keeps using: those of the first chunk in the run with that metadata id.
  std::shared_ptr<const read::Plans> kept_;
};

}  // namespace jfr::detail::check

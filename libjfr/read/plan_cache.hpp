// Compiles a chunk's metadata to plans, and reuses them while the metadata stays the same.
#pragma once

#include <cstdint>
#include <memory>
#include <string>

#include "read/chunk.hpp"

namespace jfr::detail::read {

/// The id of a metadata record.
std::uint64_t metadata_id_of(const format::Record& metadata);

/// It remembers only the latest metadata.
class PlanCache {
 public:
  /// An error's message completes the sentence "the metadata ...".
  Result<std::shared_ptr<const Plans>> plans_for(const format::Record& metadata,
                                                 const Limits& limits);
  /// Gives the chunk the plans of its metadata, or reports why it has none.
  void attach(Chunk& chunk);

 private:
  model::MetadataDecoder decoder_;
  std::string bytes_;
  std::shared_ptr<const Plans> plans_;
  std::string ambiguity_;
};

}  // namespace jfr::detail::read

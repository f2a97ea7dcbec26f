// A cache that recognizes a stack frame by its encoded bytes.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "scan/varint_run.hpp"

namespace jfr::detail::rewrite {

/// Stack frames make up most of a recording, and few of them are distinct. A frame is a short run
/// of varints, which this cache uses as its key. A frame that comes again is then neither decoded
/// nor looked up in the pools.
class RunCache {
 public:
  static constexpr std::size_t kMaxVarints = 8;

  using Run = scan::VarintRun;
  struct Entry {
    std::uint64_t low = 0;
    std::uint64_t high = 0;
    std::array<std::uint8_t, 13> copy = {};  ///< The run as the copier has encoded it.
    std::uint8_t copy_size = 0;
    std::uint16_t height = 0;  ///< How deeply the constants nest that the run refers to.

    bool holds(const Run& run) const { return ((low ^ run.low) | (high ^ run.high)) == 0; }
  };

  explicit RunCache(std::size_t chunk_size)
      : entries_(std::bit_ceil(std::clamp<std::size_t>(chunk_size / 256, 16, 8192))) {}

  /// Whether runs of that kind can be cached. The cache serves only the first kind that asks.
  bool serves(const void* kind, std::size_t varints) {
    if (kind_ == nullptr && varints <= kMaxVarints) kind_ = kind;
    return kind_ == kind;
  }

  Entry& entry_for(const Run& run) { return entries_[run.hash() & (entries_.size() - 1)]; }

 private:
  std::vector<Entry> entries_;
  const void* kind_ = nullptr;
};

}  // namespace jfr::detail::rewrite

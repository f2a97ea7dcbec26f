// A cache that recognizes a stack frame by its encoded bytes.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <vector>

#include "format/cursor.hpp"

namespace jfr::detail::rewrite {

/// Stack frames make up most of a recording, and few of them are distinct. A frame is a short run
/// of varints, which this cache uses as its key. A frame that comes again is then neither decoded
/// nor looked up in the pools.
class RunCache {
 public:
  static constexpr std::size_t kMaxVarints = 8;

  struct Run {
    std::uint64_t low = 0;  ///< The run's bytes, padded with one bits.
    std::uint64_t high = 0;
    std::size_t size = 0;  ///< 0 if the run is too long to cache, or too near the cursor's end.
  };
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
    return kind_ == kind && std::endian::native == std::endian::little;
  }

  /// The run of the next `count` varints. A nine-byte varint can make the result wrong, so cache a
  /// run only if decoding it consumed exactly its size.
  static Run peek(const format::Cursor& cursor, std::size_t count) {
    constexpr std::uint64_t kTops = 0x8080808080808080;
    Run run = {UINT64_MAX, UINT64_MAX, 0};
    if (cursor.remaining() < 16) return run;
    std::uint64_t word = 0;
    std::memcpy(&word, cursor.at(), 8);
    std::uint64_t ends = ~word & kTops;
    for (; count > 1 && ends != 0; --count) ends &= ends - 1;
    if (ends != 0) return {word | ~(ends ^ (ends - 1)), UINT64_MAX, bytes_up_to(ends)};
    const std::uint64_t low = word;
    std::memcpy(&word, cursor.at() + 8, 8);
    for (ends = ~word & kTops; count > 1; --count) ends &= ends - 1;
    return ends != 0 ? Run{low, word | ~(ends ^ (ends - 1)), 8 + bytes_up_to(ends)} : run;
  }

  Entry& entry_for(const Run& run) {
    const std::uint64_t hash = (run.low ^ std::rotl(run.high, 29)) * 0x9E3779B97F4A7C15;
    return entries_[hash >> 51 & (entries_.size() - 1)];
  }

 private:
  static std::size_t bytes_up_to(std::uint64_t ends) {
    return static_cast<std::size_t>(std::countr_zero(ends)) / 8 + 1;
  }

  std::vector<Entry> entries_;
  const void* kind_ = nullptr;
};

}  // namespace jfr::detail::rewrite

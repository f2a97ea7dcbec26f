// The bytes of a few varints, as the key of a cache. A stack frame is such a run. Finding its end
// without decoding it saves a mispredicted branch for each varint.
#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstring>

#include "format/cursor.hpp"

namespace jfr::detail::scan {

struct VarintRun {
  static constexpr int kHashBits = 13;

  std::uint64_t low = UINT64_MAX;  ///< The run's bytes, padded with one bits.
  std::uint64_t high = UINT64_MAX;
  /// 0 if the run is too long to cache, or too near the cursor's end, or the machine is big-endian.
  std::size_t size = 0;

  /// The run of the next `count` varints. A nine-byte varint can make the result wrong, so cache a
  /// run only if decoding it consumed exactly its size.
  static VarintRun peek(const format::Cursor& cursor, std::size_t count) {
    constexpr std::uint64_t kTops = 0x8080808080808080;
    if (std::endian::native != std::endian::little || cursor.remaining() < 16) return {};
    std::uint64_t word = 0;
    std::memcpy(&word, cursor.at(), 8);
    std::uint64_t ends = ~word & kTops;
    for (; count > 1 && ends != 0; --count) ends &= ends - 1;
    if (ends != 0) return {word | ~(ends ^ (ends - 1)), UINT64_MAX, bytes_up_to(ends)};
    const std::uint64_t first = word;
    std::memcpy(&word, cursor.at() + 8, 8);
    for (ends = ~word & kTops; count > 1; --count) ends &= ends - 1;
    if (ends == 0) return {};
    return {first, word | ~(ends ^ (ends - 1)), 8 + bytes_up_to(ends)};
  }

  std::size_t hash() const {
    return (low ^ std::rotl(high, 29)) * 0x9E3779B97F4A7C15 >> (64 - kHashBits);
  }

 private:
  static std::size_t bytes_up_to(std::uint64_t ends) {
    return static_cast<std::size_t>(std::countr_zero(ends)) / 8 + 1;
  }
};

}  // namespace jfr::detail::scan

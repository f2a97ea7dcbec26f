// The bytes of a few varints, as the key of a cache. A stack frame is such a run. Finding its end
// without decoding it saves a mispredicted branch for each varint.
#pragma once

#include <algorithm>
#include <array>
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
    if (std::endian::native != std::endian::little || cursor.remaining() < kMaxSize) return {};
    const std::uint64_t low = word_at(cursor.at());
    const std::uint64_t high = word_at(cursor.at() + 8);
    unsigned ends = last_bytes_in(low) | last_bytes_in(high) << 8;
    for (; count > 1; --count) ends &= ends - 1;
    if (ends == 0) return {};
    const std::size_t size = static_cast<std::size_t>(std::countr_zero(ends)) + 1;
    const std::uint8_t* const padding = kPadding.data() + kMaxSize - size;
    return {low | word_at(padding), high | word_at(padding + 8), size};
  }

  std::size_t hash() const {
    return (low ^ std::rotl(high, 29)) * 0x9E3779B97F4A7C15 >> (64 - kHashBits);
  }

 private:
  static constexpr std::size_t kMaxSize = 16;
  static constexpr auto kPadding = [] {
    std::array<std::uint8_t, 2 * kMaxSize> bytes{};
    std::fill(bytes.begin() + kMaxSize, bytes.end(), 0xFF);
    return bytes;
  }();

  static std::uint64_t word_at(const std::uint8_t* bytes) {
    std::uint64_t word = 0;
    std::memcpy(&word, bytes, sizeof word);
    return word;
  }
  // Has a bit for each byte that ends a varint. The product gathers the bytes' top bits.
  static unsigned last_bytes_in(std::uint64_t word) {
    return static_cast<unsigned>((~word & 0x8080808080808080) * 0x0002040810204081 >> 56);
  }
};

}  // namespace jfr::detail::scan

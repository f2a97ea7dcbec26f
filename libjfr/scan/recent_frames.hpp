// Recognizes a stack's frames by their bytes. Finding the end of a frame without decoding it saves
// a mispredicted branch for each of its varints, which is most of what a known frame costs.
#pragma once

#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <vector>

namespace jfr::detail::scan {

/// A cache from the bytes of a frame, which is a row of varints, to its number. Each frame has one
/// place, where it replaces the one before.
class RecentFrames {
 public:
  /// The most bytes that a frame here may have. look_up() always reads that many.
  static constexpr std::size_t kMaxSize = 16;

  struct Entry {
    std::array<std::uint64_t, 2> bytes = {};
    std::uint32_t number = 0;
    std::uint32_t generation = 0;
  };
  struct Found {
    bool known = false;
    std::size_t size = 0;  ///< Right if the frame is known, and otherwise a guess.
    Entry* entry = nullptr;
    std::array<std::uint64_t, 2> bytes = {};
  };

  /// Forgets all frames. Call it before the first look_up().
  void clear() {
    if (entries_.empty() || ++generation_ == 0) {
      entries_.assign(std::size_t{1} << kPlaceBits, {});
      generation_ = 1;
    }
  }

  Found look_up(const std::uint8_t* at, std::size_t varints) {
    Found found;
    std::memcpy(found.bytes.data(), at, kMaxSize);
    auto& [low, high] = found.bytes;
    if constexpr (std::endian::native == std::endian::big) {
      for (std::uint64_t& word : found.bytes) word = __builtin_bswap64(word);
    }
    std::uint32_t ends = last_bytes_in(low) | last_bytes_in(high) << 8;
    for (std::size_t i = 1; i < varints; ++i) ends &= ends - 1;
    if (ends == 0) return found;
    found.size = static_cast<std::size_t>(std::countr_zero(ends)) + 1;
    low &= kFirstBytes[found.size < 8 ? found.size : 8];
    high &= kFirstBytes[found.size < 8 ? 0 : found.size - 8];
    const std::uint64_t hash = (low ^ std::rotl(high, 29) ^ low >> 35) * 0x9E3779B97F4A7C15;
    Entry& entry = entries_[hash >> (64 - kPlaceBits)];
    found.entry = &entry;
    found.known =
        entry.bytes[0] == low && entry.bytes[1] == high && entry.generation == generation_;
    return found;
  }

  /// The guess is too large if a varint has nine bytes, and then the frame is not kept.
  void remember(const Found& found, std::size_t true_size, std::uint32_t number) const {
    if (found.entry != nullptr && found.size == true_size)
      *found.entry = {found.bytes, number, generation_};
  }

 private:
  static constexpr int kPlaceBits = 13;
  static constexpr std::array<std::uint64_t, 9> kFirstBytes = {0,
                                                               0xff,
                                                               0xffff,
                                                               0xffffff,
                                                               0xffffffff,
                                                               0xffffffffff,
                                                               0xffffffffffff,
                                                               0xffffffffffffff,
                                                               0xffffffffffffffff};

  // Gives a bit for each byte that ends a varint. The product gathers those bits in its top byte.
  static std::uint32_t last_bytes_in(std::uint64_t word) {
    return static_cast<std::uint32_t>((~word & 0x8080808080808080) * 0x0002040810204081 >> 56);
  }

  std::vector<Entry> entries_;
  std::uint32_t generation_ = 0;
};

}  // namespace jfr::detail::scan

// Numbers the constants that one field of a chunk's events refers to.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "scan/batch.hpp"

namespace jfr::detail::arrow {

/// The numbers count from 0, in the order in which the constants first come. All keys that the
/// pool lacks share one.
class ConstantNumbers {
 public:
  /// Stores the number of each row's constant, which has the type `pool`.
  [[gnu::noinline]] void number_rows(const scan::Column& column, const read::PoolIndex& pools,
                                     const model::Layout& pool, std::span<const std::uint32_t> rows,
                                     std::uint32_t* out) {
    for (const std::uint32_t row : rows) {
      const std::uint64_t key = column.key(row);
      // PoolIndex::kNone wraps around to 0.
      const std::uint32_t place = pools.number_of(pool, key) + 1;
      *out++ = place < numbers_.size() && numbers_[place] != kNone ? numbers_[place]
                                                                   : add(pools, place, key);
    }
  }

  /// A key for each number.
  std::span<const std::uint64_t> keys() const { return keys_; }
  /// The memory that it takes, which goes by the size of the chunk.
  std::size_t bytes() const { return numbers_.size() * sizeof(std::uint32_t); }

 private:
  static constexpr std::uint32_t kNone = UINT32_MAX;

  [[gnu::noinline]] std::uint32_t add(const read::PoolIndex& pools, std::uint32_t place,
                                      std::uint64_t key) {
    // The constant will soon be read, and loading all new ones at once hides the wait.
    if (place != 0) __builtin_prefetch(pools.value(place - 1));
    if (place >= numbers_.size()) numbers_.resize(std::size_t{place} + 1, kNone);
    numbers_[place] = static_cast<std::uint32_t>(keys_.size());
    keys_.push_back(key);
    return numbers_[place];
  }

  std::vector<std::uint32_t> numbers_;  // by the constant's number in the chunk, plus one
  std::vector<std::uint64_t> keys_;
};

}  // namespace jfr::detail::arrow

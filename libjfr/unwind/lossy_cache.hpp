// A cache of small values for signal handlers, in which a new entry may displace any other.
#pragma once

#include <array>
#include <atomic>
#include <bit>
#include <cstdint>

namespace jfr::detail::unwind {

/// Any number of threads and signal handlers use it with no lock: a slot holds a checksum of its
/// key and its value, so a half-written slot is a miss. A Value has 16 bytes and no padding.
template <class Value, int kIndexBits = 13>
class LossyCache {
 public:
  /// Take the key before computing the value, so that clear() also voids a value in the making.
  template <class... Parts>
  std::uint64_t key_of(Parts... parts) const noexcept {
    std::uint64_t key = 0;
    ((key = scramble(key + static_cast<std::uint64_t>(parts))), ...);
    return key ^ salt_.load(std::memory_order_acquire);
  }

  bool find(std::uint64_t key, Value& value) const noexcept {
    const Slot& slot = slots_[key >> (64 - kIndexBits)];
    const Words words = {slot.first.load(std::memory_order_relaxed),
                         slot.second.load(std::memory_order_relaxed)};
    if (slot.checksum.load(std::memory_order_relaxed) != checksum_of(key, words)) return false;
    value = std::bit_cast<Value>(words);
    return true;
  }

  void store(std::uint64_t key, const Value& value) noexcept {
    Slot& slot = slots_[key >> (64 - kIndexBits)];
    const auto words = std::bit_cast<Words>(value);
    slot.first.store(words.first, std::memory_order_relaxed);
    slot.second.store(words.second, std::memory_order_relaxed);
    slot.checksum.store(checksum_of(key, words), std::memory_order_relaxed);
  }

  /// For one thread at a time.
  void clear() noexcept { salt_ = scramble(salt_ + 1); }

 private:
  struct Words {
    std::uint64_t first;
    std::uint64_t second;
  };
  struct Slot {
    std::atomic<std::uint64_t> checksum = 0;
    std::atomic<std::uint64_t> first = 0;
    std::atomic<std::uint64_t> second = 0;
  };

  static std::uint64_t scramble(std::uint64_t value) noexcept {
    constexpr std::uint64_t kGoldenRatio = 0x9e3779b97f4a7c15;
    value *= kGoldenRatio;
    return (value ^ (value >> 32)) * kGoldenRatio;
  }
  static std::uint64_t checksum_of(std::uint64_t key, const Words& words) noexcept {
    return key ^ scramble(scramble(words.first) + words.second);
  }

  std::atomic<std::uint64_t> salt_ = 1;
  std::array<Slot, std::size_t{1} << kIndexBits> slots_;
};

}  // namespace jfr::detail::unwind

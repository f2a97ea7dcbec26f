#pragma once

#include <array>
#include <atomic>
#include <bit>
#include <cstdint>

#include "unwind/frame_rule.hpp"

namespace jfr::detail::unwind {

/// The rules of recently seen instructions. Any number of threads and signal handlers use it with
/// no lock: a slot holds a checksum of its key and its rule, so a half-written slot is a miss.
class RuleCache {
 public:
  /// Take the key before reading the unwind tables, so that clear() also voids a rule in the
  /// making.
  std::uint64_t key_of(std::uintptr_t pc, bool interrupted) const noexcept {
    return scramble(pc * 2 + (interrupted ? 1 : 0)) ^ salt_.load(std::memory_order_acquire);
  }

  bool find(std::uint64_t key, FrameRule& rule) const noexcept {
    const Slot& slot = slots_[key >> (64 - kIndexBits)];
    const Words words = {slot.first.load(std::memory_order_relaxed),
                         slot.second.load(std::memory_order_relaxed)};
    if (slot.checksum.load(std::memory_order_relaxed) != checksum_of(key, words)) return false;
    rule = std::bit_cast<FrameRule>(words);
    return true;
  }

  void store(std::uint64_t key, const FrameRule& rule) noexcept {
    Slot& slot = slots_[key >> (64 - kIndexBits)];
    const auto words = std::bit_cast<Words>(rule);
    slot.first.store(words.first, std::memory_order_relaxed);
    slot.second.store(words.second, std::memory_order_relaxed);
    slot.checksum.store(checksum_of(key, words), std::memory_order_relaxed);
  }

  /// For one thread at a time.
  void clear() noexcept { salt_ = scramble(salt_ + 1); }

 private:
  static constexpr int kIndexBits = 13;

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

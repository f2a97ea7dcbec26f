// Recognizes a stack's frames by their bytes, so that a known frame is not decoded again.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "scan/varint_run.hpp"

namespace jfr::detail::scan {

/// A cache from a frame to its number. Each frame has one place, where it replaces the one before.
class RecentFrames {
 public:
  /// Forgets all frames. Call it before the first find().
  void clear() {
    if (entries_.empty() || ++generation_ == 0) {
      entries_.assign(std::size_t{1} << VarintRun::kHashBits, {});
      generation_ = 1;
    }
  }

  /// The frame's number, or null if it is not known.
  const std::uint32_t* find(const VarintRun& frame) const {
    const Entry& entry = entries_[frame.hash()];
    const bool known =
        entry.low == frame.low && entry.high == frame.high && entry.generation == generation_;
    return known ? &entry.number : nullptr;
  }

  void remember(const VarintRun& frame, std::size_t decoded_size, std::uint32_t number) {
    if (frame.size != 0 && frame.size == decoded_size)
      entries_[frame.hash()] = {frame.low, frame.high, number, generation_};
  }

 private:
  struct Entry {
    std::uint64_t low = 0;
    std::uint64_t high = 0;
    std::uint32_t number = 0;
    std::uint32_t generation = 0;
  };

  std::vector<Entry> entries_;
  std::uint32_t generation_ = 0;
};

}  // namespace jfr::detail::scan

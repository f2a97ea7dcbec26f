#pragma once

#include <algorithm>
#include <atomic>
#include <cstddef>
#include <cstdint>
#include <memory>

#include "base/buffer.hpp"

namespace jfr::detail::threads {

/// Apart by this much, the two sides of a ring share no cache line.
inline constexpr std::size_t kCacheLine = 64;

/// Entries from one producer to one consumer, with no lock. An entry is contiguous and starts with
/// a byte other than 0; a 0 means that the rest of the lap is unused.
/// The tests pass in an Atomic that lets them order every step.
template <template <class> class Atomic = std::atomic>
class Ring {
 public:
  /// `capacity` is a power of two. Pages that are never written cost no memory.
  explicit Ring(std::size_t capacity)
      : data_(static_cast<std::uint8_t*>(::operator new(capacity))), capacity_(capacity) {}

  std::size_t capacity() const { return capacity_; }
  /// An entry of up to this size fits into an empty ring wherever its position is.
  std::size_t largest_entry() const { return capacity_ / 2; }

  // The producer's side, which is signal-safe.

  /// Whether next() has that much room without a look at the consumer.
  bool has_known_room(std::size_t size) const { return size <= limit_ - position_; }

  /// False if the ring is too full. The known room ends within a quarter of the ring, so that the
  /// producer comes back here in time to wake the consumer.
  bool make_room(std::size_t size) {
    std::size_t free = capacity_ - (position_ - tail_.load(std::memory_order_acquire));
    std::size_t in_lap = rest_of_lap(position_);
    const std::size_t skipped = size > in_lap ? in_lap : 0;
    filling_ = free <= capacity_ - capacity_ / 4;
    if (size > free || skipped > free - size) return false;
    if (skipped > 0) {
      *next() = 0;
      position_ += skipped;
      free -= skipped;
      in_lap = capacity_;
    }
    limit_ = position_ + std::min({in_lap, free, std::max(size, capacity_ / 4)});
    return true;
  }
  /// Whether make_room() found a quarter or more in use.
  bool filling() const { return filling_; }

  std::uint8_t* next() const { return at(position_); }
  void publish(std::size_t size) {
    position_ += size;
    head_.store(position_, std::memory_order_release);
  }

  // The consumer's side. It stops at a head that it has read, so that no producer can hold it.

  std::uint64_t head() const { return head_.load(std::memory_order_acquire); }
  bool empty() const { return head() == consumed_; }

  /// Bytes that start with an entry, or none at `head`. A 0 in place of an entry ends them early.
  std::span<std::uint8_t> peek(std::uint64_t head) {
    // NOLINTNEXTLINE(clang-analyzer-core.UndefinedBinaryOperatorResult): the producer wrote it
    if (consumed_ != head && *at(consumed_) == 0) consume(rest_of_lap(consumed_));
    return {at(consumed_), std::min<std::size_t>(head - consumed_, rest_of_lap(consumed_))};
  }
  void consume(std::size_t size) {
    consumed_ += size;
    tail_.store(consumed_, std::memory_order_release);
  }

 private:
  struct Free {
    void operator()(std::uint8_t* data) const { ::operator delete(data); }
  };

  std::uint8_t* at(std::uint64_t position) const {
    return data_.get() + (position & (capacity_ - 1));
  }
  std::size_t rest_of_lap(std::uint64_t position) const {
    return capacity_ - (position & (capacity_ - 1));
  }

  std::unique_ptr<std::uint8_t, Free> data_;
  std::size_t capacity_;
  alignas(kCacheLine) std::uint64_t position_ = 0;
  std::uint64_t limit_ = 0;
  bool filling_ = false;
  Atomic<std::uint64_t> head_ = 0;
  alignas(kCacheLine) std::uint64_t consumed_ = 0;
  Atomic<std::uint64_t> tail_ = 0;
};

}  // namespace jfr::detail::threads

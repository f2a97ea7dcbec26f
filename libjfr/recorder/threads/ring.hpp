// A lock-free ring buffer for one producer and one consumer.
#pragma once

#include <algorithm>
#include <atomic>
#include <cstddef>
#include <cstdint>
#include <memory>

#include "base/buffer.hpp"

namespace jfr::detail::threads {

/// The producer's and the consumer's fields are this far apart, so that they share no cache line.
inline constexpr std::size_t kCacheLine = 64;

/// Holds entries of any size. An entry is contiguous and starts with a byte other than 0. A 0 in
/// its place means that the rest of the lap, up to the end of the buffer, is unused. The tests pass
/// in an Atomic that lets them choose the order of every step.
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

  /// Whether next() is known to have that much room, without reading the consumer's position.
  bool has_known_room(std::size_t size) const { return size <= limit_ - position_; }

  /// Finds room for `size` bytes, and returns false if the ring is too full. It grants at most a
  /// quarter of the ring beyond that, so the producer calls it again in time to wake the consumer.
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

  // The consumer's side. It reads up to a head that it has loaded earlier, so a busy producer
  // cannot keep it here forever.

  std::uint64_t head() const { return head_.load(std::memory_order_acquire); }
  bool empty() const { return head() == consumed_; }

  /// Returns the contiguous bytes from the next entry on, or none when `head` is reached. The
  /// caller stops at a 0 in place of an entry.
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

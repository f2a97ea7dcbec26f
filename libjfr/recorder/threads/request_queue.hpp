// The queue in which stack-trace requests wait for the walker thread.
#pragma once

#include <array>
#include <atomic>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <utility>

#include "recorder/threads/ring.hpp"

namespace jfr::detail::threads {

inline constexpr std::uint32_t kMaxConsumers = 9;

enum class Enqueued : std::uint8_t { yes, yes_and_filling, full, busy };

/// One thread's requests. Its state is two locks that nobody waits for:
///
///   unlocked    Anyone may take either.
///   enqueuing   A request is being written. Another, from a nested signal or another thread, is
///               counted as lost.
///   dequeuing   The queue is being drained. That keeps out a second drain, but no request.
///   both        A request during a drain, or the instant in which the drain swaps the ring.
///
/// Around them is a gate: a request enters only for an open consumer, and whoever has closed the
/// gate and then sees it quiet knows that every accepted request is in the ring or counted.
template <template <class> class Atomic = std::atomic>
class RequestQueue {
 public:
  explicit RequestQueue(std::size_t capacity) : ring_(std::make_unique<Ring<Atomic>>(capacity)) {}

  /// Opens the gate to these consumers, with one bit for each, and closes it to the others.
  void open_to(std::uint32_t consumers) { open_.store(consumers); }
  bool quiet() const { return visitors_.load() == 0; }

  // The requester's side, which is signal-safe.

  bool looks_open(std::uint32_t consumer) const {
    return (open_.load(std::memory_order_relaxed) >> consumer & 1U) != 0;
  }
  /// Passes the gate if it is open to that consumer. If this returns true, call leave() afterwards.
  bool enter(std::uint32_t consumer) {
    visitors_.fetch_add(1);
    if ((open_.load() >> consumer & 1U) != 0) return true;
    leave();
    return false;
  }
  void leave() { visitors_.fetch_sub(1); }
  /// Counts requests that were not even tried. Call it between enter() and leave().
  void add_lost(std::uint32_t consumer, std::uint64_t count) { lost_[consumer].fetch_add(count); }

  /// Takes the enqueuing lock, and finds room for `max_size` bytes at next(). After `full` and
  /// `busy` nothing is held. Otherwise call finish().
  Enqueued reserve(std::size_t max_size) {
    if (!try_lock(kEnqueuing)) return Enqueued::busy;
    if (ring_->has_known_room(max_size)) return Enqueued::yes;
    if (ring_->make_room(max_size))
      return ring_->filling() ? Enqueued::yes_and_filling : Enqueued::yes;
    overflowed_.store(true);
    unlock(kEnqueuing);
    return Enqueued::full;
  }
  std::uint8_t* next() const { return ring_->next(); }
  /// Publishes an entry of that size, or none if it is 0.
  void finish(std::size_t size) {
    if (size != 0) ring_->publish(size);
    unlock(kEnqueuing);
  }

  /// `write` gets room for `max_size` bytes and returns how many it used. A request that finds no
  /// room is counted as lost.
  template <class Write>
  Enqueued enqueue(std::uint32_t consumer, std::size_t max_size, Write write) {
    const Enqueued result = reserve(max_size);
    if (result == Enqueued::full || result == Enqueued::busy)
      lost_[consumer].fetch_add(1);
    else
      finish(write(next()));
    return result;
  }

  // The draining side, which is one thread's at a time.

  bool has_work() const {
    for (const auto& count : lost_) {
      if (count.load() != 0) return true;
    }
    return !ring_->empty();
  }

  /// Gives each entry to `read`, which returns its size. After an overflow it doubles the ring, up
  /// to `max_capacity`. It does nothing if the queue is being drained already.
  template <class Read>
  void drain(std::size_t max_capacity, Read read) {
    if (!try_lock(kDequeuing)) return;
    const std::unique_ptr<Ring<Atomic>> outgrown = grow(max_capacity);
    if (outgrown) read_all(*outgrown, read);
    read_all(*ring_, read);
    unlock(kDequeuing);
  }

  std::uint64_t take_lost(std::uint32_t consumer) { return lost_[consumer].exchange(0); }
  /// Call this only when the queue is closed, quiet and drained.
  void free_memory() { ring_.reset(); }

 private:
  static constexpr std::uint32_t kEnqueuing = 1;
  static constexpr std::uint32_t kDequeuing = 2;

  bool try_lock(std::uint32_t lock) { return (state_.fetch_or(lock) & lock) == 0; }
  void unlock(std::uint32_t lock) { state_.fetch_sub(lock); }

  // Swaps in a ring of twice the size, and returns the old one. The caller reads that afterwards,
  // so requests are locked out only during the swap.
  std::unique_ptr<Ring<Atomic>> grow(std::size_t max_capacity) noexcept {
    if (ring_->capacity() >= max_capacity || !overflowed_.load()) return nullptr;
    std::unique_ptr<Ring<Atomic>> other;
    try {
      other = std::make_unique<Ring<Atomic>>(2 * ring_->capacity());
    } catch (const std::bad_alloc&) {
      return nullptr;
    }
    if (!try_lock(kEnqueuing)) return nullptr;
    std::swap(ring_, other);
    overflowed_.store(false);
    unlock(kEnqueuing);
    return other;
  }

  template <class Read>
  static void read_all(Ring<Atomic>& ring, Read& read) {
    const std::uint64_t head = ring.head();
    for (auto bytes = ring.peek(head); !bytes.empty(); bytes = ring.peek(head))
      ring.consume(read(bytes.data()));
  }

  Atomic<std::uint32_t> open_ = 0;
  Atomic<std::uint32_t> visitors_ = 0;
  Atomic<std::uint32_t> state_ = 0;
  Atomic<bool> overflowed_ = false;
  std::unique_ptr<Ring<Atomic>> ring_;
  std::array<Atomic<std::uint64_t>, kMaxConsumers> lost_ = {};
};

}  // namespace jfr::detail::threads

// Stack-trace requests: their layout in a queue, and the function that submits one.
#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>

#include <jfr/walker.h>

#include "base/internal_api.hpp"
#include "recorder/threads/thread_state.hpp"

namespace jfr::detail::sampling {

/// No kind is 0, because the kind is an entry's first byte, and a ring takes a 0 there for unused
/// space.
enum class RequestKind : std::uint8_t {
  plain = 1,
  wall_sample,
  /// CPU time that a thread used after its last sample. It has no stack to walk.
  unsampled_time,
  /// An emitted event, whose record lies between the head of the entry and its frames.
  event,
};

/// The start of a queue entry. The request's raw frames follow it.
struct QueuedRequest {
  RequestKind kind = RequestKind::plain;
  std::uint8_t consumer = 0;
  std::uint16_t flags = 0;
  std::uint32_t frames = 0;
  std::int64_t time = 0;
  std::int64_t user_data = 0;
  std::uint64_t note = 0;
  std::int64_t amount = 0;  ///< The period of a CPU-time sample, or the size of an event's record.

  /// Where the frames start in the entry.
  std::size_t frames_offset() const {
    const std::size_t record = kind == RequestKind::event ? static_cast<std::size_t>(amount) : 0;
    return sizeof(QueuedRequest) + (record + 7) / 8 * 8;
  }
  std::size_t entry_size() const { return frames_offset() + frames * sizeof(jfr_raw_frame); }
};

constexpr std::size_t queued_size(std::size_t frames) {
  return sizeof(QueuedRequest) + frames * sizeof(jfr_raw_frame);
}

/// The initial size of a thread's queue. It holds a burst of 32 requests of 64 frames. The last of
/// them needs room for the deepest possible stack, and as much again may be skipped at the end of
/// the ring.
constexpr std::size_t first_queue_size(std::size_t capture_capacity) {
  return std::bit_ceil(32 * queued_size(64) + 2 * queued_size(capture_capacity));
}
inline constexpr std::size_t kMaxQueueGrowth = 8;
/// An event's record of this size fits into half of any queue, beside the deepest stack.
inline constexpr std::size_t kMaxQueuedRecord = (std::size_t{16} << 10) + 512;

/// Captures the thread's stack into its queue, for that consumer. It is signal-safe and preserves
/// errno.
JFR_INTERNAL_API jfr_status submit_request(jfr_thread& thread, std::uint32_t consumer,
                                           const jfr_origin& origin, std::int64_t user_data,
                                           RequestKind kind = RequestKind::plain,
                                           std::int64_t period = 0) noexcept;

/// Completes an event's entry, whose record of `size` bytes is in place. It captures the stack, or
/// without an origin only which thread is running. It returns the entry's size. Signal-safe.
std::size_t capture_for_event(const jfr_thread& thread, const threads::SharedState& shared,
                              std::uint8_t* entry, std::size_t size,
                              const jfr_origin* origin) noexcept;

}  // namespace jfr::detail::sampling

// Stack-trace requests: their layout in a queue, and the function that submits one.
#pragma once

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>

#include <jfr/walker.h>

#include "base/internal_api.hpp"
#include "recorder/threads/thread_state.hpp"

namespace jfr::detail::sampling {

/// None is 0, since a ring's entry never starts with that.
enum class RequestKind : std::uint8_t {
  plain = 1,
  wall_sample,
  /// CPU time that a thread used after its last sample. It has no stack to walk.
  unsampled_time,
};

/// The start of a queue entry. The request's raw frames follow it.
struct QueuedRequest {
  RequestKind kind = RequestKind::plain;
  std::uint8_t consumer = 0;
  std::uint16_t flags = 0;
  std::uint32_t frames = 0;
  std::int64_t time = 0;
  std::int64_t user_data = 0;  ///< For a CPU-time sample, its period.
  std::uint64_t note = 0;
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

/// Captures the thread's stack into its queue, for that consumer. It is signal-safe and preserves
/// errno.
JFR_INTERNAL_API jfr_status submit_request(jfr_thread& thread, std::uint32_t consumer,
                                           const jfr_origin& origin, std::int64_t user_data,
                                           RequestKind kind = RequestKind::plain) noexcept;

}  // namespace jfr::detail::sampling

// Writes events into a thread's ring buffer. The ring holds finished records, so the flusher can
// copy most of them to the file unchanged.
#include "recorder/emit.hpp"

#include <jfr/recorder.hpp>

#include "recorder/recorder_state.hpp"

namespace jfr::detail::recorder {
namespace {

// The record's size takes one byte if the event cannot need more, and is padded to four otherwise.
constexpr std::size_t kShortRecord = 0x7f;
constexpr std::size_t kLongPrefix = 4;
constexpr std::size_t kHeadSize = 2 + wire::kMaxVarintSize;  // the type and the start time
constexpr std::size_t kShortFields = kShortRecord - 1 - kHeadSize;
constexpr std::uint8_t kContinues = 0x80;

// No atomic increment is needed: a signal handler that runs between the load and the store restores
// the depth before it returns.
[[gnu::always_inline]] inline std::uint32_t raise_depth(jfr_thread& thread) noexcept {
  const std::uint32_t depth = thread.depth.load(std::memory_order_relaxed);
  thread.depth.store(depth + 1, std::memory_order_relaxed);
  // This is only a compiler fence. A recorder that stops calls os::fence_all_threads(), which gives
  // it the effect of a full fence.
  std::atomic_signal_fence(std::memory_order_seq_cst);
  return depth;
}

[[gnu::always_inline]] inline void restore_depth(jfr_thread& thread, std::uint32_t depth) noexcept {
  std::atomic_signal_fence(std::memory_order_seq_cst);
  thread.depth.store(depth, std::memory_order_release);
}

enum class IfFull : std::uint8_t { count_loss, only_report };

[[gnu::noinline]] jfr_status find_room(jfr_thread& thread, threads::SharedState& shared,
                                       std::uint32_t depth, std::size_t size,
                                       IfFull if_full) noexcept {
  if (depth >= threads::kLanes) {
    if (if_full == IfFull::count_loss) shared.count_lost(JFR_LOSS_NESTED);
    return JFR_DROPPED;
  }
  threads::Ring<>& ring = *thread.lanes[depth];
  if (size > ring.largest_entry()) {
    shared.count_lost(JFR_LOSS_TOO_LARGE);
    return JFR_LIMIT;
  }
  const bool found = ring.make_room(size);
  if (!found || ring.filling()) shared.flusher_wakeup.post();
  if (found) return JFR_OK;
  if (if_full == IfFull::count_loss) shared.count_lost(JFR_LOSS_BUFFER_FULL);
  return JFR_DROPPED;
}

std::uint8_t* put_head(std::uint8_t* out, jfr_type type, std::int64_t start_time) noexcept {
  return wire::put_varint(wire::put_varint(out, threads::id_of(type)),
                          static_cast<std::uint64_t>(start_time));
}

// The fast path, which makes no call and so needs no stack frame. It handles a short event that
// interrupts no other emit, when the clock is the processor's counter and the ring has room. In any
// other case it returns null.
std::uint8_t* begin_fast(jfr_thread* thread, jfr_type type, std::int64_t start_time,
                         std::size_t max_size) noexcept {
  if (thread == nullptr || max_size > kShortFields || !thread->clock.has_counter()) [[unlikely]]
    return nullptr;
  const std::uint32_t depth = raise_depth(*thread);
  const threads::SharedState* const shared = thread->shared.load(std::memory_order_relaxed);
  if (depth != 0 || shared == nullptr || !is_enabled(*shared, type) ||
      !thread->lanes[0]->has_known_room(1 + kHeadSize + max_size)) [[unlikely]] {
    restore_depth(*thread, depth);
    return nullptr;
  }
  std::uint8_t* const record = thread->lanes[0]->next();
  if (start_time == kNow) start_time = thread->clock.now_by_counter();
  *record = 0;
  return put_head(record + 1, type, start_time);
}

[[gnu::noinline]] std::uint8_t* begin(jfr_thread* thread, jfr_type type, std::int64_t start_time,
                                      std::size_t max_size, IfFull if_full,
                                      jfr_status& refusal) noexcept {
  if (thread == nullptr) [[unlikely]] {
    refusal = JFR_INVALID_THREAD;
    return nullptr;
  }
  const std::uint32_t depth = raise_depth(*thread);
  threads::SharedState* const shared = thread->shared.load(std::memory_order_relaxed);
  const bool is_short = max_size <= kShortFields;
  const std::size_t prefix = is_short ? 1 : kLongPrefix;
  const std::size_t size = prefix + kHeadSize + max_size;

  jfr_status status = JFR_OK;
  if (shared == nullptr || !is_enabled(*shared, type)) [[unlikely]]
    status = JFR_NOT_AVAILABLE;
  else if (depth >= threads::kLanes || !thread->lanes[depth]->has_known_room(size)) [[unlikely]]
    status = find_room(*thread, *shared, depth, size, if_full);
  if (status != JFR_OK) [[unlikely]] {
    restore_depth(*thread, depth);
    refusal = status;
    return nullptr;
  }

  std::uint8_t* const record = thread->lanes[depth]->next();
  if (start_time == kNow) start_time = thread->clock.now();
  *record = is_short ? 0 : kContinues;
  return put_head(record + prefix, type, start_time);
}

[[gnu::noinline]] std::uint8_t* begin_or_wait(jfr_thread* thread, jfr_type type,
                                              std::int64_t start_time, std::size_t max_size,
                                              jfr_status& refusal) noexcept {
  if (std::uint8_t* const out =
          begin(thread, type, start_time, max_size, IfFull::only_report, refusal);
      out != nullptr || refusal != JFR_DROPPED)
    return out;
  if (start_time == kNow) start_time = thread->clock.now();
  for (;;) {
    const bool waited = wait_for_flusher(*thread);
    refusal = JFR_OK;
    std::uint8_t* const out = begin(thread, type, start_time, max_size,
                                    waited ? IfFull::only_report : IfFull::count_loss, refusal);
    if (refusal != JFR_DROPPED || !waited) return out;
  }
}

}  // namespace

EmitScope::EmitScope(jfr_thread& thread) noexcept : thread_(thread), depth_(raise_depth(thread)) {}
EmitScope::~EmitScope() { restore_depth(thread_, depth_); }

}  // namespace jfr::detail::recorder

namespace jfr::wire {

namespace recorder = detail::recorder;

[[gnu::flatten]] std::uint8_t* begin_event(jfr_thread* thread, jfr_type type,
                                           std::int64_t start_time, std::size_t max_size,
                                           jfr_status& refusal) noexcept {
  if (std::uint8_t* const out = recorder::begin_fast(thread, type, start_time, max_size))
    return out;
  return recorder::begin(thread, type, start_time, max_size, recorder::IfFull::count_loss, refusal);
}

[[gnu::flatten]] std::uint8_t* begin_event_blocking(jfr_thread* thread, jfr_type type,
                                                    std::int64_t start_time, std::size_t max_size,
                                                    jfr_status& refusal) noexcept {
  if (std::uint8_t* const out = recorder::begin_fast(thread, type, start_time, max_size))
    return out;
  return recorder::begin_or_wait(thread, type, start_time, max_size, refusal);
}

void commit_event(jfr_thread* thread, std::uint8_t* end) noexcept {
  const std::uint32_t depth = thread->depth.load(std::memory_order_relaxed) - 1;
  detail::threads::Ring<>& ring = *thread->lanes[depth];
  std::uint8_t* const record = ring.next();
  const auto size = static_cast<std::size_t>(end - record);
  if (*record == 0) [[likely]] {
    *record = static_cast<std::uint8_t>(size);
  } else {
    for (std::size_t i = 0; i < recorder::kLongPrefix; ++i)
      record[i] = static_cast<std::uint8_t>(size >> (7 * i) | recorder::kContinues);
    record[recorder::kLongPrefix - 1] ^= recorder::kContinues;
  }
  ring.publish(size);
  recorder::restore_depth(*thread, depth);
}

}  // namespace jfr::wire

std::int64_t jfr_now(const jfr_thread* thread) {
  return thread == nullptr ? 0 : thread->clock.now();
}

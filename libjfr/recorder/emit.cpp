// Writes events into a thread's ring buffer. The ring holds finished records, so the flusher can
// copy most of them to the file unchanged. An event that needs the walker goes into the thread's
// request queue instead.
#include "recorder/emit.hpp"

#include <utility>

#include <jfr/recorder.hpp>

#include "format/cursor.hpp"
#include "recorder/recorder_state.hpp"
#include "sampling/request.hpp"

namespace jfr::detail::recorder {
namespace {

// The record's size takes one byte if the event cannot need more, and is padded to four otherwise.
constexpr std::size_t kShortRecord = 0x7f;
constexpr std::size_t kLongPrefix = 4;
constexpr std::size_t kHeadSize = 2 + wire::kMaxVarintSize;  // the type and the start time
constexpr std::size_t kShortFields = kShortRecord - 1 - kHeadSize;
constexpr std::uint8_t kContinues = 0x80;

enum class IfFull : std::uint8_t { count_loss, only_report };

jfr_status drop(threads::SharedState& shared, jfr_loss cause, IfFull if_full) noexcept {
  if (if_full == IfFull::count_loss) shared.count_lost(cause);
  return JFR_DROPPED;
}

jfr_status refuse_as_too_large(threads::SharedState& shared) noexcept {
  shared.count_lost(JFR_LOSS_TOO_LARGE);
  return JFR_LIMIT;
}

jfr_status find_room_in_ring(threads::Ring<>& ring, threads::PendingEvent& event, std::size_t size,
                             IfFull if_full) noexcept {
  if (!ring.has_known_room(size)) {
    if (size > ring.largest_entry()) return refuse_as_too_large(*event.shared);
    const bool found = ring.make_room(size);
    if (!found || ring.filling()) event.shared->flusher_wakeup.post();
    if (!found) return drop(*event.shared, JFR_LOSS_BUFFER_FULL, if_full);
  }
  event.record = ring.next();
  return JFR_OK;
}

// On success the emit is inside the queue's gate, and holds its lock until the commit.
jfr_status find_room_in_queue(jfr_thread& thread, threads::PendingEvent& event, std::size_t size,
                              IfFull if_full) noexcept {
  // The walker thread holds the lock for an instant when it grows the queue, or samples this thread
  // from outside. An emit or a request that this one has interrupted holds it for good.
  constexpr int kTries = 500;
  threads::SharedState& shared = *event.shared;
  if (size > sampling::kMaxQueuedRecord) return refuse_as_too_large(shared);
  if (!thread.queue.enter(threads::kEventConsumer)) return JFR_NOT_AVAILABLE;
  const std::size_t room =
      sampling::queued_size(event.walks ? shared.capture_capacity : 0) + size + sizeof(void*);
  threads::Enqueued found = threads::Enqueued::busy;
  for (int i = 0; i < kTries && found == threads::Enqueued::busy; ++i)
    found = thread.queue.reserve(room);
  if (found == threads::Enqueued::full || found == threads::Enqueued::busy) {
    thread.queue.leave();
    shared.walker_wakeup.post();
    return drop(shared, found == threads::Enqueued::full ? JFR_LOSS_BUFFER_FULL : JFR_LOSS_NESTED,
                if_full);
  }
  event.record = thread.queue.next() + sizeof(sampling::QueuedRequest);
  event.wakes_walker = found == threads::Enqueued::yes_and_filling;
  return JFR_OK;
}

// Only the walker can tell which virtual thread emits an event.
bool needs_walker_for_thread(const jfr_thread& thread, const threads::PendingEvent& event,
                             std::size_t size) noexcept {
  const auto is_mounted = event.shared->virtual_threads.is_mounted;
  return is_mounted != nullptr && event.rules != nullptr && event.rules->has_thread &&
         !thread.described && size <= sampling::kMaxQueuedRecord && is_mounted(thread.walker_data);
}

jfr_status find_room(jfr_thread& thread, std::uint32_t depth, threads::PendingEvent& event,
                     std::size_t size, IfFull if_full) noexcept {
  if (depth >= threads::kLanes) return drop(*event.shared, JFR_LOSS_NESTED, if_full);
  event.walks = event.walks && event.rules != nullptr && event.rules->wants_stack &&
                thread.has_walker_data && event.shared->walker.capture != nullptr;
  event.in_queue =
      event.walks || thread.lacks_rings || needs_walker_for_thread(thread, event, size);
  return event.in_queue ? find_room_in_queue(thread, event, size, if_full)
                        : find_room_in_ring(*thread.lanes[depth], event, size, if_full);
}

bool is_unconditional(const threads::SharedState& shared, jfr_type type) noexcept {
  return type != 0 &&
         shared.unconditional[threads::id_of(type)].load(std::memory_order_acquire) == type;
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
  if (depth != 0 || shared == nullptr || !is_unconditional(*shared, type) ||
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
                                      std::size_t max_size, IfFull if_full, jfr_status& refusal,
                                      bool* needs_queue = nullptr) noexcept {
  if (thread == nullptr) [[unlikely]] {
    refusal = JFR_INVALID_THREAD;
    return nullptr;
  }
  const std::uint32_t depth = raise_depth(*thread);
  threads::PendingEvent event{.shared = thread->shared.load(std::memory_order_relaxed),
                              .walks = max_size >= wire::kWalkMark};
  max_size %= wire::kWalkMark;
  const bool is_short = max_size <= kShortFields;
  const std::size_t prefix = is_short ? 1 : kLongPrefix;

  jfr_status status = JFR_NOT_AVAILABLE;
  if (event.shared != nullptr && is_enabled(*event.shared, type)) {
    event.rules = event.shared->rules[threads::id_of(type)].load(std::memory_order_relaxed);
    status = find_room(*thread, depth, event, prefix + kHeadSize + max_size, if_full);
  }
  if (status != JFR_OK) [[unlikely]] {
    restore_depth(*thread, depth);
    refusal = status;
    if (needs_queue != nullptr) *needs_queue = event.in_queue;
    return nullptr;
  }

  if (start_time == kNow) start_time = thread->clock.now();
  *event.record = is_short ? 0 : kContinues;
  std::uint8_t* const fields = put_head(event.record + prefix, type, start_time);
  event.fields = fields;
  if (event.in_queue || !is_unconditional(*event.shared, type)) thread->pending[depth] = event;
  return fields;
}

[[gnu::noinline]] std::uint8_t* begin_or_wait(jfr_thread* thread, jfr_type type,
                                              std::int64_t start_time, std::size_t max_size,
                                              jfr_status& refusal) noexcept {
  bool needs_queue = false;
  if (std::uint8_t* const out =
          begin(thread, type, start_time, max_size, IfFull::only_report, refusal, &needs_queue);
      out != nullptr || refusal != JFR_DROPPED)
    return out;
  if (start_time == kNow) start_time = thread->clock.now();
  for (;;) {
    // An interrupted emit keeps its lock or its lane until this one returns, so a wait for either
    // would never end.
    const bool waited =
        thread->depth.load(std::memory_order_relaxed) < (needs_queue ? 1 : threads::kLanes) &&
        wait_for_room(*thread, needs_queue);
    refusal = JFR_OK;
    std::uint8_t* const out =
        begin(thread, type, start_time, max_size, waited ? IfFull::only_report : IfFull::count_loss,
              refusal, &needs_queue);
    if (refusal != JFR_DROPPED || !waited) return out;
  }
}

// Writes the record's size into its start, and returns it.
[[gnu::always_inline]] inline std::size_t finish_record(std::uint8_t* record,
                                                        const std::uint8_t* end) noexcept {
  const auto size = static_cast<std::size_t>(end - record);
  if (*record == 0) [[likely]] {
    *record = static_cast<std::uint8_t>(size);
  } else {
    for (std::size_t i = 0; i < kLongPrefix; ++i)
      record[i] = static_cast<std::uint8_t>(size >> (7 * i) | kContinues);
    record[kLongPrefix - 1] ^= kContinues;
  }
  return size;
}

// Applies the threshold and then the throttle. A duration is always the first field.
bool passes_rules(const jfr_thread& thread, const threads::PendingEvent& event,
                  const std::uint8_t* end) noexcept {
  if (event.rules == nullptr) return true;
  const std::int64_t threshold = event.rules->threshold.load(std::memory_order_relaxed);
  if (threshold != 0 && static_cast<std::int64_t>(
                            format::Cursor(base::Bytes(event.fields, end)).varint()) < threshold)
    return false;
  if (event.rules->throttle.is_off() || event.rules->throttle.admit(thread.clock.now()))
    return true;
  event.shared->count_lost(JFR_LOSS_THROTTLED);
  return false;
}

[[gnu::noinline]] jfr_status commit_pending(jfr_thread& thread, std::uint32_t depth,
                                            const std::uint8_t* end,
                                            const jfr_origin& origin) noexcept {
  const threads::PendingEvent event = std::exchange(thread.pending[depth], {});
  const std::size_t size = finish_record(event.record, end);
  const bool passes = passes_rules(thread, event, end);
  if (event.in_queue) {
    thread.queue.finish(passes ? sampling::capture_for_event(thread, *event.shared,
                                                             thread.queue.next(), size,
                                                             event.walks ? &origin : nullptr)
                               : 0);
    thread.queue.leave();
    if (event.wakes_walker || (passes && event.shared->walker_idle.load()))
      event.shared->walker_wakeup.post();
  } else if (passes) {
    thread.lanes[depth]->publish(size);
  }
  restore_depth(thread, depth);
  return passes ? JFR_OK : JFR_NOT_AVAILABLE;
}

// `origin` is called only for an event that is pending.
template <class Origin>
[[gnu::always_inline]] inline jfr_status commit(jfr_thread& thread, const std::uint8_t* end,
                                                Origin origin) noexcept {
  const std::uint32_t depth = thread.depth.load(std::memory_order_relaxed) - 1;
  if (thread.pending[depth].record != nullptr) [[unlikely]]
    return commit_pending(thread, depth, end, origin());
  threads::Ring<>& ring = *thread.lanes[depth];
  ring.publish(finish_record(ring.next(), end));
  restore_depth(thread, depth);
  return JFR_OK;
}

}  // namespace

jfr_status commit_from(jfr_thread& thread, std::uint8_t* end, const jfr_origin& origin) noexcept {
  return commit(thread, end, [&] { return origin; });
}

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

[[gnu::noinline]] jfr_status commit_event(jfr_thread* thread, std::uint8_t* end,
                                          void* ucontext) noexcept {
  void* const caller = __builtin_return_address(0);
  void* const* const frame = static_cast<void**>(__builtin_frame_address(0));
  return recorder::commit(*thread, end, [=] { return jfr_origin{ucontext, caller, *frame}; });
}

}  // namespace jfr::wire

std::int64_t jfr_now(const jfr_thread* thread) {
  return thread == nullptr ? 0 : thread->clock.now();
}

bool jfr_is_enabled(jfr_thread* thread, jfr_type type) {
  if (thread == nullptr) return false;
  const jfr::detail::recorder::EmitScope scope(*thread);
  const auto* const shared = thread->shared.load(std::memory_order_relaxed);
  return shared != nullptr && jfr::detail::recorder::is_enabled(*shared, type);
}

void jfr_thread_set_context(jfr_thread* thread, std::int64_t context) {
  if (thread != nullptr) thread->context->store(context, std::memory_order_relaxed);
}

// The signal-safe half of a stack-trace request: it captures raw frames into the thread's queue.
#include "sampling/request.hpp"

#include <algorithm>
#include <cerrno>
#include <new>

namespace jfr::detail::sampling {
namespace {

// Calls `take` to fill in a capture, writes the head of the entry, and returns the entry's size.
template <class Take>
std::size_t fill_entry(std::uint8_t* entry, QueuedRequest& request, std::uint32_t capacity,
                       Take take) noexcept {
  jfr_capture capture{};
  capture.frames = reinterpret_cast<jfr_raw_frame*>(entry + request.frames_offset());
  capture.capacity = capacity;
  take(capture);
  request.flags = static_cast<std::uint16_t>(capture.flags);
  request.frames = std::min(capture.count, capacity);
  request.note = capture.note;
  new (entry) QueuedRequest(request);
  return request.entry_size();
}

void enqueue_request(jfr_thread& thread, threads::SharedState& shared, QueuedRequest request,
                     const jfr_origin& origin) noexcept {
  const auto write = [&](std::uint8_t* entry) {
    return fill_entry(entry, request, shared.capture_capacity, [&](jfr_capture& capture) {
      if (shared.walker.capture != nullptr && request.kind != RequestKind::unsampled_time)
        shared.walker.capture(shared.walker.context, thread.walker_data, &origin, &capture);
    });
  };
  const threads::Enqueued result =
      thread.queue.enqueue(request.consumer, queued_size(shared.capture_capacity), write);
  if (result == threads::Enqueued::full) shared.count_lost(JFR_LOSS_QUEUE_FULL);
  if (result == threads::Enqueued::busy) shared.count_lost(JFR_LOSS_QUEUE_BUSY);
  // While requests keep coming the walker thread polls, so most of them need no system call to wake
  // it.
  if (result != threads::Enqueued::yes || (request.flags & JFR_STACK_BIASED) != 0 ||
      shared.walker_idle.load())
    shared.walker_wakeup.post();
}

[[gnu::always_inline]] inline jfr_status request_from_caller(jfr_thread* thread,
                                                             std::uint32_t consumer, void* ucontext,
                                                             std::int64_t user_data) noexcept {
  if (thread == nullptr) return JFR_INVALID_THREAD;
  if (!thread->queue.looks_open(consumer)) return JFR_NOT_AVAILABLE;
  const jfr_origin origin{.ucontext = ucontext,
                          .caller_pc = __builtin_return_address(0),
                          .caller_fp = *static_cast<void**>(__builtin_frame_address(0))};
  return submit_request(*thread, consumer, origin, user_data);
}

}  // namespace

[[gnu::noinline]] jfr_status submit_request(jfr_thread& thread, std::uint32_t consumer,
                                            const jfr_origin& origin, std::int64_t user_data,
                                            RequestKind kind, std::int64_t period) noexcept {
  if (!thread.queue.enter(consumer)) return JFR_NOT_AVAILABLE;
  const int saved = errno;
  threads::SharedState& shared = *thread.shared.load(std::memory_order_relaxed);
  const std::int64_t now = thread.clock.now();
  if (consumer == threads::kRequestConsumer && !shared.throttle.admit(now)) {
    shared.count_lost(JFR_LOSS_THROTTLED);
  } else {
    enqueue_request(thread, shared,
                    {.kind = kind,
                     .consumer = static_cast<std::uint8_t>(consumer),
                     .time = now,
                     .user_data = user_data,
                     .amount = period},
                    origin);
  }
  errno = saved;
  thread.queue.leave();
  return JFR_OK;
}

std::size_t capture_for_event(const jfr_thread& thread, const threads::SharedState& shared,
                              std::uint8_t* entry, std::size_t size,
                              const jfr_origin* origin) noexcept {
  const int saved = errno;
  QueuedRequest request{.kind = RequestKind::event,
                        .consumer = threads::kEventConsumer,
                        .amount = static_cast<std::int64_t>(size)};
  const std::size_t used =
      fill_entry(entry, request, shared.capture_capacity, [&](jfr_capture& capture) {
        if (origin != nullptr)
          shared.walker.capture(shared.walker.context, thread.walker_data, origin, &capture);
        else
          shared.virtual_threads.capture_thread(thread.walker_data, &capture);
      });
  errno = saved;
  return used;
}

}  // namespace jfr::detail::sampling

namespace threads = jfr::detail::threads;
using jfr::detail::sampling::request_from_caller;

[[gnu::noinline]] jfr_status jfr_request_stack_trace(jfr_thread* thread, void* ucontext,
                                                     std::int64_t user_data) {
  return request_from_caller(thread, threads::kRequestConsumer, ucontext, user_data);
}

[[gnu::noinline]] jfr_status jfr_request_for(jfr_thread* thread, std::uint32_t consumer,
                                             void* ucontext, std::int64_t user_data) {
  if (consumer < threads::kFirstOwnConsumer || consumer >= threads::kEventConsumer)
    return JFR_NOT_AVAILABLE;
  return request_from_caller(thread, consumer, ucontext, user_data);
}

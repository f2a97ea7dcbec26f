// Attaches threads to a recorder and detaches them. Either the thread or the recorder may end
// first.
#include <algorithm>
#include <chrono>
#include <string>
#include <thread>
#include <unordered_map>
#include <utility>
#include <vector>

#include "base/exceptions.hpp"
#include "os/process.hpp"
#include "recorder/recorder_state.hpp"
#include "sampling/request.hpp"

namespace jfr::detail::recorder {
namespace {

// The ring size for a thread whose events all take its queue.
constexpr std::size_t kUnusedBufferSize = 64;
// A thread that attaches itself waits while detached threads hold more memory than this.
constexpr std::size_t kLargestBacklog = std::size_t{16} << 20;
// It gives up if the flusher frees none of them for this long.
constexpr std::int64_t kLongestWait = 1'000'000'000;
// A JVM's threads are never made to wait, so they are refused instead, and only at this size.
constexpr std::size_t kBacklogLimit = std::size_t{64} << 20;
constexpr std::size_t kFewestAttachesBetweenSearches = 8;

// Owns the handles that users hold, so that a handle can outlive its recorder. Guarded by
// os::handle_mutex().
std::unordered_map<const jfr_thread*, std::shared_ptr<jfr_thread>>& handles() {
  static auto* const all = new std::unordered_map<const jfr_thread*, std::shared_ptr<jfr_thread>>;
  return *all;
}

Error output_is_stuck() {
  return {ErrorCode::limit,
          "the output is stuck, and the threads that have detached are still to be written"};
}

}  // namespace

std::shared_ptr<jfr_thread> RecorderState::make_thread(const jfr_thread_info& info,
                                                       std::size_t buffer_size) {
  const std::size_t queue_size = sampling::first_queue_size(shared_.capture_capacity);
  auto thread =
      std::make_shared<jfr_thread>(shared_, clock_, threads::ThreadSizes{buffer_size, queue_size});
  thread->held_bytes = buffer_size + buffer_size / 2 + queue_size;
  thread->identity = std::make_shared<const threads::ThreadIdentity>(info);
  thread->os_id = static_cast<std::int32_t>(info.os_id);
  thread->recorder = shared_from_this();
  return thread;
}

Result<jfr_thread*> RecorderState::attach() {
  if (const Status parent = in_parent(); !parent) return parent.error();
  const std::string name = os::current_thread_name();
  jfr_thread_info info{};
  info.os_name = name.c_str();
  info.os_id = os::current_thread_id();
  std::unique_lock lock(membership_);
  if (!stopping_ && threads_.producers() >= options_.max_threads) detach_ended_threads();
  for (bool stuck = false; !stopping_ && must_wait_for_detached_threads();) {
    if (stuck) return note_refusal(info, output_is_stuck(), true), output_is_stuck();
    lock.unlock();
    stuck = !wait_for_detached_threads();
    lock.lock();
  }
  if (stopping_) return has_ended();
  const jfr_walker& walker = shared_.walker;
  return attach_locked(info, walker.attach != nullptr ? walker.attach(walker.context) : nullptr,
                       options_.thread_buffer_size);
}

bool RecorderState::must_wait_for_detached_threads() const {
  const threads::ThreadList::Backlog backlog = threads_.backlog();
  return backlog.bytes > kLargestBacklog ||
         (backlog.threads > 0 && threads_.producers() >= options_.max_threads);
}

bool RecorderState::wait_for_detached_threads() noexcept {
  std::uint64_t freed = UINT64_MAX;
  for (std::int64_t deadline = 0;; std::this_thread::sleep_for(std::chrono::microseconds(100))) {
    if (!must_wait_for_detached_threads()) return true;
    const threads::ThreadList::Backlog backlog = threads_.backlog();
    // A callback would be waiting for its own thread.
    if (backlog.freed == freed_when_stuck_ || !may_control()) return false;
    const std::int64_t now = os::monotonic_nanos();
    if (std::exchange(freed, backlog.freed) != backlog.freed) deadline = now + kLongestWait;
    if (now > deadline) freed_when_stuck_ = freed;
  }
}

// Such a thread's handle stays valid, since its owner may still detach it from another thread.
void RecorderState::detach_ended_threads() noexcept {
  std::vector<threads::ThreadList::Visit> visits;
  base::ignoring_exceptions([&] { threads_.all(visits); });
  std::size_t alive = 0;
  for (const threads::ThreadList::Visit& visit : visits) {
    if (visit.thread->os_id == 0 || os::thread_exists(visit.thread->os_id))
      ++alive;
    else
      detach_locked(*visit.thread);
  }
  // The next search comes when there may be twice as many, so each attach costs about the same.
  attaches_before_next_search_ = std::max(alive, kFewestAttachesBetweenSearches);
}

void RecorderState::note_refusal(const jfr_thread_info& info, const Error& cause,
                                 bool counted) noexcept {
  if (counted) shared_.count_lost(JFR_LOSS_THREAD_REFUSED);
  base::ignoring_exceptions([&] {
    sampler_.watch_refused(info);
    if (!std::exchange(has_refused_, true))
      options_.say("a thread is not recorded, and its CPU time counts as lost: " + cause.message);
  });
}

Result<jfr_thread*> RecorderState::attach(const jfr_thread_info& info, void* walker_data) {
  const std::lock_guard lock(membership_);
  return attach_locked(info, walker_data, kUnusedBufferSize);
}

Result<jfr_thread*> RecorderState::attach_for_cpu_samples(const jfr_thread_info& info) {
  const std::lock_guard lock(membership_);
  return attach_locked(info, nullptr, kUnusedBufferSize, true);
}

Result<jfr_thread*> RecorderState::attach_locked(const jfr_thread_info& info, void* walker_data,
                                                 std::size_t buffer_size, bool cpu_samples_only) {
  if (!stopping_ && attaches_before_next_search_-- == 0) detach_ended_threads();
  std::shared_ptr<jfr_thread> thread;
  const Status attached = base::without_exceptions([&]() -> Status {
    if (stopping_) return has_ended();
    if (threads_.backlog().bytes > kBacklogLimit) return output_is_stuck();
    if (threads_.producers() >= options_.max_threads) {
      return Error{ErrorCode::limit, "maxthreads=" + std::to_string(options_.max_threads) +
                                         " threads are attached, or waiting to be written"};
    }
    thread = make_thread(info, buffer_size);
    thread->walker_data = walker_data;
    thread->has_walker_data = true;
    thread->cpu_samples_only = cpu_samples_only;
    thread->lacks_rings = buffer_size == kUnusedBufferSize;
    threads_.inherit(*thread);
    {
      const std::lock_guard lock(os::handle_mutex());
      handles().emplace(thread.get(), thread);
    }
    // The queue stays closed until the thread is in the list, so after a failure there are no
    // requests to wait for.
    Status sampled = sampler_.add(*thread);
    if (sampled) threads_.add(thread);
    return sampled;
  });
  if (attached) {
    ever_attached_ = true;
    return thread.get();
  }
  if (thread) {
    sampler_.remove(*thread);
    const std::lock_guard lock(os::handle_mutex());
    handles().erase(thread.get());
  }
  if (shared_.walker.release != nullptr)
    shared_.walker.release(shared_.walker.context, walker_data);
  // A thread that is found from outside is tried more than once, and may have been refused before.
  if (!stopping_) note_refusal(info, attached.error(), !cpu_samples_only);
  return attached.error();
}

std::shared_ptr<RecorderState> RecorderState::of(const jfr_thread& thread) {
  const std::lock_guard lock(os::handle_mutex());
  return thread.recorder && thread.recorder->process_ == os::process_identity() ? thread.recorder
                                                                                : nullptr;
}

void RecorderState::detach_locked(jfr_thread& thread) noexcept {
  sampler_.remove(thread);
  threads_.detach(thread);
  shared_.walker_wakeup.post();
  shared_.flusher_wakeup.post();
}

void RecorderState::detach(jfr_thread* thread) noexcept {
  if (const std::shared_ptr<RecorderState> recorder = of(*thread)) {
    const std::lock_guard lock(recorder->membership_);
    recorder->detach_locked(*thread);
  }
  std::shared_ptr<jfr_thread> handle;  // freed outside the lock
  const std::lock_guard lock(os::handle_mutex());
  if (auto entry = handles().extract(thread)) handle = std::move(entry.mapped());
}

void RecorderState::detach_at_close(jfr_thread* thread) noexcept {
  const std::lock_guard lock(os::handle_mutex());
  // Without memory for the list, the handle is never freed.
  base::ignoring_exceptions([&] {
    kept_until_close_.push_back(handles().at(thread));
    handles().erase(thread);
  });
}

void RecorderState::free_threads() noexcept {
  for (const std::shared_ptr<jfr_thread>& thread : threads_.take_all()) empty_out(*thread, shared_);
}

bool wait_for_room(const jfr_thread& thread, bool in_queue) noexcept {
  const std::shared_ptr<RecorderState> recorder = RecorderState::of(thread);
  return recorder && recorder->wait_for_room(in_queue);
}

}  // namespace jfr::detail::recorder

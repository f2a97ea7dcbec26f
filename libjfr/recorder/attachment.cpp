// Attaches threads to a recorder and detaches them. Either the thread or the recorder may end
// first.
#include <unordered_map>
#include <utility>

#include "recorder/failure.hpp"
#include "recorder/recorder_state.hpp"
#include "sampling/request.hpp"

namespace jfr::detail::recorder {
namespace {

// The ring size for a thread that only takes requests and never emits.
constexpr std::size_t kUnusedBufferSize = 64;

// Owns the handles that users hold, so that a handle can outlive its recorder. Guarded by
// os::handle_mutex().
std::unordered_map<const jfr_thread*, std::shared_ptr<jfr_thread>>& handles() {
  static auto* const all = new std::unordered_map<const jfr_thread*, std::shared_ptr<jfr_thread>>;
  return *all;
}

}  // namespace

std::shared_ptr<jfr_thread> RecorderState::make_thread(const jfr_thread_info& info,
                                                       std::size_t buffer_size) {
  auto thread = std::make_shared<jfr_thread>(
      shared_, clock_,
      threads::ThreadSizes{buffer_size, sampling::first_queue_size(shared_.capture_capacity)});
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
  const std::lock_guard lock(membership_);
  if (stopping_) return Error{ErrorCode::invalid_argument, "the recording has ended"};
  const jfr_walker& walker = shared_.walker;
  return attach_locked(info, walker.attach != nullptr ? walker.attach(walker.context) : nullptr,
                       options_.thread_buffer_size);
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
  std::shared_ptr<jfr_thread> thread;
  const Status attached = base::without_exceptions([&]() -> Status {
    if (stopping_) return Error{ErrorCode::invalid_argument, "the recording has ended"};
    if (threads_.producers() >= options_.max_threads) {
      return Error{ErrorCode::limit, "maxthreads=" + std::to_string(options_.max_threads) +
                                         " threads are attached, or waiting to be written"};
    }
    thread = make_thread(info, buffer_size);
    thread->walker_data = walker_data;
    thread->has_walker_data = true;
    thread->cpu_samples_only = cpu_samples_only;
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
  return attached.error();
}

std::shared_ptr<RecorderState> RecorderState::of(const jfr_thread& thread) {
  const std::lock_guard lock(os::handle_mutex());
  return thread.recorder && thread.recorder->process_ == ::getpid() ? thread.recorder : nullptr;
}

void RecorderState::detach(jfr_thread* thread) noexcept {
  if (const std::shared_ptr<RecorderState> recorder = of(*thread)) {
    const std::lock_guard lock(recorder->membership_);
    recorder->sampler_.remove(*thread);
    recorder->threads_.detach(*thread);
    recorder->shared_.walker_wakeup.post();
    recorder->shared_.flusher_wakeup.post();
  }
  std::shared_ptr<jfr_thread> handle;  // freed outside the lock
  const std::lock_guard lock(os::handle_mutex());
  if (auto entry = handles().extract(thread)) handle = std::move(entry.mapped());
}

void RecorderState::free_threads() noexcept {
  for (const std::shared_ptr<jfr_thread>& thread : threads_.take_all()) {
    release_walker_data(*thread, shared_);
    for (auto& lane : thread->lanes) lane.reset();
    thread->queue.free_memory();
    const std::lock_guard lock(os::handle_mutex());
    thread->recorder.reset();
  }
}

bool wait_for_flusher(const jfr_thread& thread) noexcept {
  const std::shared_ptr<RecorderState> recorder = RecorderState::of(thread);
  return recorder && recorder->wait_for_flusher();
}

}  // namespace jfr::detail::recorder

// The object behind a jfr_recorder handle.
#pragma once

#include <cstdint>
#include <memory>
#include <mutex>
#include <optional>
#include <string_view>
#include <vector>

#include <jfr/walker.h>

#include "base/internal_api.hpp"
#include "recorder/config/options.hpp"
#include "recorder/event_consumers.hpp"
#include "recorder/flusher.hpp"
#include "recorder/threads/thread_list.hpp"
#include "sampling/sampler.hpp"
#include "sampling/walker_thread.hpp"

namespace jfr::detail::recorder {

/// Owns the parts of one recording, and starts and stops them in the right order. All members are
/// thread-safe.
class RecorderState : public std::enable_shared_from_this<RecorderState> {
 public:
  /// Starts a recording whose output has a temporary name until publish(). The caller must call
  /// stop() in the end.
  JFR_INTERNAL_API static Result<std::shared_ptr<RecorderState>> start(
      config::RecorderOptions options, Writer::ChunkCallback callback = {});
  explicit RecorderState(config::RecorderOptions options);

  JFR_INTERNAL_API Status publish();
  JFR_INTERNAL_API Status configure(std::string_view options);
  /// While `held` is true, the recorder takes no requests and no samples, whatever the settings
  /// say.
  JFR_INTERNAL_API Status hold_back(bool held);
  JFR_INTERNAL_API Status set_walker(const jfr_walker& walker,
                                     std::function<bool(void*)> may_interrupt = {},
                                     threads::VirtualThreadHooks virtual_threads = {});
  /// Runs `task` while the walker cannot be set or destroyed.
  JFR_INTERNAL_API Status with_walker(const std::function<Status(const jfr_walker&)>& task);
  Status add_consumer(const jfr_consumer& consumer, std::uint32_t& id);
  /// Runs a task on the flusher thread.
  Status with_journal(const std::function<Status(Journal&)>& task);
  /// Makes the type that `find` gives ready to be emitted, and starts the walker thread if its
  /// events may need that.
  Result<jfr_type> event_type(const std::function<Result<jfr_type>(Journal&)>& find);
  Status flush();
  /// Waits for one round of the thread that empties the queues, or else the rings. It returns false
  /// if that thread has ended, or may be waiting for the caller.
  bool wait_for_room(bool in_queue) noexcept;
  /// Ends the recording. If `cause` is an error, this call and all later ones return it.
  JFR_INTERNAL_API Status stop(Status cause = {}) noexcept;
  /// Fails if the caller may not configure or stop the recorder: in a forked child, which lacks the
  /// recorder's threads, and in a callback on one of those threads.
  Status may_control() const;

  /// Attaches the calling thread. It waits if detached threads hold too much memory.
  Result<jfr_thread*> attach();
  /// Attaches any thread, without rings. A thread whose os_id is 0 is never sent a signal. If
  /// this fails, `walker_data` is released.
  JFR_INTERNAL_API Result<jfr_thread*> attach(const jfr_thread_info& info, void* walker_data);
  /// Attaches a thread that knows nothing of the recorder, so that its CPU time is sampled.
  Result<jfr_thread*> attach_for_cpu_samples(const jfr_thread_info& info);
  JFR_INTERNAL_API static void detach(jfr_thread* thread) noexcept;
  /// The same once the recorder has stopped, for a handle that its thread may still be using. It is
  /// freed with the recorder.
  JFR_INTERNAL_API void detach_at_close(jfr_thread* thread) noexcept;
  /// Returns the thread's recorder, or null if that has stopped or this process is a forked child.
  static std::shared_ptr<RecorderState> of(const jfr_thread& thread);

  /// From the next change of settings on, the flusher and walker threads accept the sampling signal
  /// while CPU time is sampled, so that a profile can show the profiler's own cost.
  void allow_samples_of_own_threads() { samples_own_threads_ = true; }
  /// The signal that CPU time is sampled with, or 0 if it is not sampled.
  int cpu_signal() { return sampler_.cpu_signal(); }
  /// Leaves native frames out of jdk.ExecutionSample. Call it before any thread is attached.
  void keep_execution_samples_to_java() { event_consumers_.keep_execution_samples_to_java(); }

  /// Says why the recording has no stacks; or is empty if it has some, or has lost them. Only the
  /// walker's `destroy` may call it.
  JFR_INTERNAL_API std::string why_no_samples() const;

  const config::RecorderOptions& options() const { return options_; }
  threads::ThreadList& threads() { return threads_; }
  const threads::SharedState& shared() const { return shared_; }

 private:
  static Error has_ended() { return {ErrorCode::invalid_argument, "the recording has ended"}; }

  Status in_parent() const;
  Status start_parts(Writer::ChunkCallback callback);
  /// Starts or stops the walker thread and the sampler, and enables the event types, to match
  /// `settings`.
  Status apply(const config::Settings& settings);
  Status apply_or_undo(const config::Settings& settings);
  Status start_walker_thread();
  bool events_need_walker() const;
  void close_other_consumers(std::uint32_t consumers) noexcept;
  Result<jfr_thread*> attach_locked(const jfr_thread_info& info, void* walker_data,
                                    std::size_t buffer_size, bool cpu_samples_only = false);
  std::shared_ptr<jfr_thread> make_thread(const jfr_thread_info& info, std::size_t buffer_size);
  void note_refusal(const jfr_thread_info& info, const Error& cause, bool counted) noexcept;
  bool must_wait_for_detached_threads() const;
  /// Returns false if the flusher has stopped making progress.
  bool wait_for_detached_threads() noexcept;
  void detach_ended_threads() noexcept;
  void detach_locked(jfr_thread& thread) noexcept;
  void free_threads() noexcept;
  void say_losses() const;

  threads::SharedState shared_;
  const config::RecorderOptions options_;
  const std::uint64_t process_;
  const os::FastClock clock_;
  threads::ThreadList threads_;
  Flusher flusher_;
  sampling::Sampler sampler_;
  EventConsumers event_consumers_;
  sampling::WalkerThread walker_thread_;
  std::function<void()> begin_closing_;

  // Held while the settings change or the recorder stops. Its holder may wait for the flusher and
  // walker threads.
  std::mutex control_;
  config::Settings settings_;
  std::uint32_t open_consumers_ = 0;
  std::uint32_t next_consumer_ = threads::kFirstOwnConsumer;
  jfr_thread* walker_output_ = nullptr;
  std::atomic<bool> samples_own_threads_ = false;
  std::atomic<bool> has_types_for_walker_ = false;
  bool held_ = false;
  bool published_ = false;
  std::optional<Status> outcome_;

  // Held while a thread attaches or detaches. Its holder never waits for the flusher or walker
  // thread. Lock control_ first if you need both.
  std::mutex membership_;
  bool ever_attached_ = false;
  bool stopping_ = false;
  bool has_refused_ = false;
  std::size_t attaches_before_next_search_ = 0;  // for threads that have ended
  /// ThreadList::Backlog::freed as it was when an attach last gave up waiting.
  std::atomic<std::uint64_t> freed_when_stuck_ = UINT64_MAX;

  std::vector<std::shared_ptr<jfr_thread>> kept_until_close_;  // guarded by os::handle_mutex()
};

/// Calls RecorderState::wait_for_room() of the thread's recorder. It is not signal-safe.
bool wait_for_room(const jfr_thread& thread, bool in_queue) noexcept;

}  // namespace jfr::detail::recorder

struct jfr_recorder {
  std::shared_ptr<jfr::detail::recorder::RecorderState> state;
};

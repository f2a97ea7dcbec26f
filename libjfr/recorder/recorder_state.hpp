#pragma once

#include <sys/types.h>

#include <cstdint>
#include <memory>
#include <mutex>
#include <optional>
#include <string_view>

#include <jfr/walker.h>

#include "base/internal_api.hpp"
#include "recorder/config/options.hpp"
#include "recorder/event_consumers.hpp"
#include "recorder/flusher.hpp"
#include "recorder/threads/thread_list.hpp"
#include "sampling/sampler.hpp"
#include "sampling/walker_thread.hpp"

namespace jfr::detail::recorder {

/// One recording: it starts and stops the parts in their order. All members are thread-safe.
class RecorderState : public std::enable_shared_from_this<RecorderState> {
 public:
  /// Its output stays hidden until publish(). Whoever gets it must call stop().
  JFR_INTERNAL_API static Result<std::shared_ptr<RecorderState>> start(
      config::RecorderOptions options, Writer::ChunkCallback callback = {});
  explicit RecorderState(config::RecorderOptions options);

  JFR_INTERNAL_API Status publish();
  Status configure(std::string_view options);
  /// While it is held back, it takes no requests and no samples, whatever the settings say.
  JFR_INTERNAL_API Status hold_back(bool held);
  JFR_INTERNAL_API Status set_walker(const jfr_walker& walker,
                                     std::function<bool(void*)> may_interrupt = {});
  Status add_consumer(const jfr_consumer& consumer, std::uint32_t& id);
  /// Runs a task on the flusher thread.
  Status with_journal(const std::function<Status(Journal&)>& task);
  Status flush();
  /// False if there is no flusher to wait for.
  bool wait_for_flusher() noexcept;
  /// A `cause` that is an error becomes the result of this call and of all later ones.
  JFR_INTERNAL_API Status stop(Status cause = {}) noexcept;
  /// An error in a forked child, whose copy of the recorder has no threads, and in a callback.
  Status may_control() const;

  /// The calling thread.
  Result<jfr_thread*> attach();
  /// Any thread, with the walker's data for it, for requests alone. An os_id of 0 is never sent a
  /// signal. The data is released even if this fails.
  JFR_INTERNAL_API Result<jfr_thread*> attach(const jfr_thread_info& info, void* walker_data);
  JFR_INTERNAL_API static void detach(jfr_thread* thread) noexcept;
  /// Null if it has stopped, or this is a forked child.
  static std::shared_ptr<RecorderState> of(const jfr_thread& thread);

  threads::ThreadList& threads() { return threads_; }
  const threads::SharedState& shared() const { return shared_; }

 private:
  Status in_parent() const;
  Status start_parts(Writer::ChunkCallback callback);
  /// Brings the machinery and the event types in line with `settings`.
  Status apply(const config::Settings& settings);
  Status apply_or_undo(const config::Settings& settings);
  Status start_walker_thread();
  void narrow_to(std::uint32_t consumers) noexcept;
  Result<jfr_thread*> attach_locked(const jfr_thread_info& info, void* walker_data,
                                    std::size_t buffer_size);
  std::shared_ptr<jfr_thread> make_thread(const jfr_thread_info& info, std::size_t buffer_size);
  void free_threads() noexcept;

  threads::SharedState shared_;
  const config::RecorderOptions options_;
  const pid_t process_;
  const os::FastClock clock_;
  threads::ThreadList threads_;
  Flusher flusher_;
  sampling::Sampler sampler_;
  EventConsumers event_consumers_;
  sampling::WalkerThread walker_thread_;

  // Held while the machinery changes, which waits for our threads.
  std::mutex control_;
  config::Settings settings_;
  std::uint32_t open_consumers_ = 0;
  std::uint32_t next_consumer_ = threads::kFirstOwnConsumer;
  jfr_thread* walker_output_ = nullptr;
  bool held_ = false;
  bool published_ = false;
  std::optional<Status> outcome_;

  // Held while threads come and go, which waits for none of ours. It is taken after control_.
  std::mutex membership_;
  bool ever_attached_ = false;
  bool stopping_ = false;
};

/// Not for signal handlers.
bool wait_for_flusher(const jfr_thread& thread) noexcept;

}  // namespace jfr::detail::recorder

struct jfr_recorder {
  std::shared_ptr<jfr::detail::recorder::RecorderState> state;
};

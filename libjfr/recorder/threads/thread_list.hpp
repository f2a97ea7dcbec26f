// The list of the threads that are attached to a recorder.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <mutex>
#include <vector>

#include "base/internal_api.hpp"
#include "recorder/threads/thread_state.hpp"

namespace jfr::detail::threads {

/// Holds each thread from its attach until all of its events and requests are written. The mutex is
/// never held during a wait or a callback.
class ThreadList {
 public:
  struct Visit {
    std::shared_ptr<jfr_thread> thread;
    std::shared_ptr<const ThreadIdentity> identity;
    /// The thread has detached, and this is the caller's last visit to it.
    bool last = false;
  };

  /// The threads that have detached, and are still to be written.
  struct Backlog {
    std::size_t threads = 0;
    std::size_t bytes = 0;    ///< Of their rings and queues.
    std::uint64_t freed = 0;  ///< How many have been written and removed so far.
  };

  Backlog backlog() const;
  /// The number of threads, not counting the walker thread's own handle.
  std::size_t producers() const;
  /// A thread that is already `leaving` when it is added is the walker thread's own handle.
  void add(std::shared_ptr<jfr_thread> thread);
  /// Gives a new handle the context of an earlier one for the same thread, and its Java names.
  void inherit(jfr_thread& thread) const;
  /// Removes a thread that has detached.
  void remove(const jfr_thread& thread);
  JFR_INTERNAL_API void describe(jfr_thread& thread, const jfr_thread_info& info);
  void exclude(jfr_thread& thread, bool excluded);
  /// Closes the thread's queue, and waits for the requests in progress. A second call does nothing.
  void detach(jfr_thread& thread);

  /// Opens the queues to just these consumers, and waits for the requests in flight.
  void open_to(std::uint32_t consumers) noexcept;
  /// Says whether the walker thread runs. While it does, a detached thread stays in the list until
  /// its queue has been drained.
  void set_walking(bool walking);
  void mark_walked(jfr_thread& thread);

  // Each of these replaces `visits` with the threads that its name describes.
  void all(std::vector<Visit>& visits) const;
  void open_to_requests(std::vector<Visit>& visits) const;
  void with_events(std::vector<Visit>& visits) const;    ///< For the flusher thread.
  void with_requests(std::vector<Visit>& visits) const;  ///< For the walker thread.

  /// Empties the list.
  std::vector<std::shared_ptr<jfr_thread>> take_all() noexcept;
  /// Refuses emits from now on, and waits for those in flight.
  void close_to_emits() noexcept;

 private:
  std::size_t size() const;
  template <class Wanted, class Last>
  void collect(std::vector<Visit>& visits, Wanted wanted, Last last) const;
  template <class Condition>
  void wait_for_each(Condition done) const noexcept;
  void set_gate(jfr_thread& thread) const;

  mutable std::mutex mutex_;
  std::vector<std::shared_ptr<jfr_thread>> threads_;
  Backlog backlog_;
  std::size_t own_ = 0;
  std::uint32_t consumers_ = 0;
  bool walking_ = false;
};

}  // namespace jfr::detail::threads

#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <mutex>
#include <vector>

#include "base/internal_api.hpp"
#include "recorder/threads/thread_state.hpp"

namespace jfr::detail::threads {

/// A recorder's threads, from their attach until nothing of theirs is left to write. Its mutex is
/// never held across a wait or a callback.
class ThreadList {
 public:
  struct Visit {
    std::shared_ptr<jfr_thread> thread;
    std::shared_ptr<const ThreadIdentity> identity;
    /// After this visit the visitor has no more to do with the thread.
    bool last = false;
  };

  std::size_t size() const;
  /// The same without the walker thread's own handle.
  std::size_t producers() const;
  /// One that is `leaving` from the start is the walker thread's own.
  void add(std::shared_ptr<jfr_thread> thread);
  void remove(const jfr_thread& thread);
  JFR_INTERNAL_API void describe(jfr_thread& thread, const jfr_thread_info& info);
  void exclude(jfr_thread& thread, bool excluded);
  /// Closes its queue, and waits for the requests in flight.
  void detach(jfr_thread& thread);

  /// Opens the queues to just these consumers, and waits for the requests in flight.
  void open_to(std::uint32_t consumers) noexcept;
  /// While there is a walker thread, a detached thread stays until that has drained it.
  void set_walking(bool walking);
  void mark_walked(jfr_thread& thread);

  // Each of these replaces `visits`.
  void all(std::vector<Visit>& visits) const;
  void open_to_requests(std::vector<Visit>& visits) const;
  void with_events(std::vector<Visit>& visits) const;    ///< For the flusher thread.
  void with_requests(std::vector<Visit>& visits) const;  ///< For the walker thread.

  /// Empties the list.
  std::vector<std::shared_ptr<jfr_thread>> take_all() noexcept;
  /// Refuses emits from now on, and waits for those in flight.
  void close_to_emits() noexcept;

 private:
  template <class Wanted, class Last>
  void collect(std::vector<Visit>& visits, Wanted wanted, Last last) const;
  template <class Condition>
  void wait_for_each(Condition done) const noexcept;
  void set_gate(jfr_thread& thread) const;

  mutable std::mutex mutex_;
  std::vector<std::shared_ptr<jfr_thread>> threads_;
  std::size_t own_ = 0;
  std::uint32_t consumers_ = 0;
  bool walking_ = false;
};

}  // namespace jfr::detail::threads

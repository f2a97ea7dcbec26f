// The flusher thread assembles a recorder's chunks. Another thread, jfr-output, writes them to
// files and pipes.
#pragma once

#include <functional>
#include <memory>
#include <vector>

#include "os/service_thread.hpp"
#include "recorder/journal.hpp"
#include "recorder/threads/thread_list.hpp"

namespace jfr::detail::recorder {

/// Moves events from the threads' ring buffers into the journal. No other thread touches the
/// journal, so it needs no lock.
class Flusher {
 public:
  Flusher(threads::ThreadList& threads, threads::SharedState& shared)
      : threads_(threads), shared_(shared), thread_(shared.flusher_wakeup) {}

  Status start(std::unique_ptr<Journal> journal);
  /// Ends the thread and destroys the journal.
  void stop();

  /// Runs `task` once all earlier events are in the journal. Thread-safe.
  Status run(const std::function<Status(Journal&)>& task) {
    return thread_.run([this, &task] { return task(*journal_); });
  }
  Status finish_round() { return thread_.finish_round(); }
  bool is_current() const { return thread_.is_current(); }

 private:
  void round() noexcept;

  threads::ThreadList& threads_;
  threads::SharedState& shared_;
  std::unique_ptr<Journal> journal_;
  std::vector<threads::ThreadList::Visit> visits_;
  os::ServiceThread thread_;
};

/// Frees what a thread holds once it is out of the list, and gives its data back to the walker. The
/// handle stays valid, and refuses every call.
void empty_out(jfr_thread& thread, const threads::SharedState& shared) noexcept;

}  // namespace jfr::detail::recorder

#pragma once

#include <functional>
#include <memory>
#include <vector>

#include "runtime/journal.hpp"
#include "runtime/service_thread.hpp"
#include "runtime/thread_list.hpp"

namespace jfr::detail {

/// The thread that empties the rings into the journal. No other thread touches the journal, so all
/// output happens here.
class Flusher {
 public:
  Flusher(ThreadList& threads, Switchboard& board)
      : threads_(threads), board_(board), thread_(board.flusher_wakeup) {}

  Status start(std::unique_ptr<Journal> journal);
  /// Destroys the journal too.
  void stop();

  /// Runs `task` once all earlier events are in the journal. Thread-safe.
  Status run(const std::function<Status(Journal&)>& task) {
    return thread_.run([this, &task] { return task(*journal_); });
  }
  Status finish_round() { return thread_.finish_round(); }
  bool is_current() const { return thread_.is_current(); }

 private:
  void round() noexcept;

  ThreadList& threads_;
  Switchboard& board_;
  std::unique_ptr<Journal> journal_;
  std::vector<ThreadList::Visit> visits_;
  ServiceThread thread_;
};

/// Gives the thread's data back to the walker, if it has any.
void release_walker_data(jfr_thread& thread, const Switchboard& board) noexcept;

}  // namespace jfr::detail

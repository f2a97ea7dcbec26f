#pragma once

#include <pthread.h>

#include <condition_variable>
#include <cstdint>
#include <functional>
#include <mutex>

#include <jfr/result.hpp>

#include "base/internal_api.hpp"
#include "os/wakeup.hpp"

namespace jfr::detail::os {

/// The thread blocks asynchronous signals, so it takes none of the host's, and the SIGPIPE or
/// SIGXFSZ of a failed write goes nowhere.
JFR_INTERNAL_API Status start_own_thread(pthread_t& thread, void* (*body)(void*), void* argument);

/// A thread of ours that works in rounds.
class ServiceThread {
 public:
  struct Duties {
    std::function<void()> round;
    /// How long to sleep now, or kForever.
    std::function<std::int64_t()> timeout;
    std::function<void()> leave = {};
  };

  explicit ServiceThread(Wakeup& wakeup) : wakeup_(wakeup) {}
  ServiceThread(const ServiceThread&) = delete;
  ServiceThread& operator=(const ServiceThread&) = delete;
  ServiceThread(ServiceThread&&) = delete;
  ServiceThread& operator=(ServiceThread&&) = delete;
  ~ServiceThread() { stop(); }

  Status start(const char* name, Duties duties);
  /// Ends it after one more whole round.
  void stop();

  /// Runs `task` on it, after a round that began after this call, and waits. Thread-safe.
  Status run(const std::function<Status()>& task);
  /// Waits for such a round.
  Status finish_round() {
    return run([] { return Status(); });
  }
  bool is_current() const;

 private:
  struct Task {
    const std::function<Status()>* work = nullptr;
    Task* next = nullptr;
    Status result;
    bool done = false;
  };

  void serve();

  Wakeup& wakeup_;
  const char* name_ = nullptr;
  Duties duties_;
  pthread_t thread_ = {};

  mutable std::mutex mutex_;
  std::condition_variable finished_;
  Task* tasks_ = nullptr;
  bool started_ = false;
  bool accepting_ = false;
};

}  // namespace jfr::detail::os

// The background threads that libjfr starts.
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

/// Starts a thread that blocks asynchronous signals. It therefore never handles a signal meant for
/// the host program, and the SIGPIPE or SIGXFSZ of a failed write has no effect.
JFR_INTERNAL_API Status start_own_thread(pthread_t& thread, void* (*body)(void*), void* argument);
/// Lets the calling thread, which is one of those, receive this one signal; or none, if it is 0.
void accept_only_signal(int signal) noexcept;

/// A background thread that alternates between a round of work and sleep, and runs tasks for other
/// threads after each round.
class ServiceThread {
 public:
  struct Duties {
    std::function<void()> round;
    /// Returns the nanoseconds to sleep before the next round, or kForever.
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
  /// Ends the thread after one more whole round.
  JFR_INTERNAL_API void stop();

  /// Runs `task` on the thread, after a round that began after this call, and waits for the result.
  /// Thread-safe.
  Status run(const std::function<Status()>& task);
  /// Waits for a round that begins after this call.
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

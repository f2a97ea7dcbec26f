#pragma once

#include <csignal>
#include <cstdint>
#include <functional>
#include <mutex>
#include <unordered_map>
#include <vector>

#include <jfr/result.hpp>

#include "os/cpu_timer.hpp"
#include "recorder/config/options.hpp"
#include "recorder/threads/thread_list.hpp"

namespace jfr::detail::sampling {

/// Makes requests from a signal handler: by each thread's CPU time, and on the walker thread's
/// beat. It owns its signal only while one of the two is on. All members are thread-safe.
class Sampler {
 public:
  Sampler(threads::ThreadList& threads, const config::RecorderOptions& options)
      : threads_(threads), options_(options) {}

  /// A period of 0 is off. A failure leaves all of it off.
  Status configure(std::int64_t cpu_period, bool wall);
  void stop() noexcept;

  /// The thread is in the list.
  Status add(jfr_thread& thread);
  void remove(const jfr_thread& thread);

  /// Requests a jdk.StackTraceRequest about the thread.
  void sample_now(jfr_thread& thread);

  /// From a thread's walker data: whether a signal would do it no harm. If not, its request is made
  /// from outside. Set it before the first thread is attached.
  std::function<bool(void*)> may_interrupt;

 private:
  struct Sampled {
    /// The newest is sampled: an older one may be of a thread that ended without detaching.
    std::vector<jfr_thread*> handles;
    os::CpuTimer timer;
  };

  static void on_signal(int signal, siginfo_t* info, void* ucontext);
  Status take_signal();
  Status add_locked(jfr_thread& thread);
  bool is_sampled(const jfr_thread& thread) const;
  void stop_locked() noexcept;

  threads::ThreadList& threads_;
  const config::RecorderOptions& options_;
  std::mutex mutex_;
  bool has_signal_ = false;
  struct sigaction before_ = {};
  std::int64_t cpu_period_ = 0;
  std::unordered_map<std::int32_t, Sampled> sampled_;
};

}  // namespace jfr::detail::sampling

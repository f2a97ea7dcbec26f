// The CPU-time and wall-clock samplers.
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

/// Makes stack-trace requests from a signal handler. The signal comes from each thread's CPU timer,
/// or from the walker thread for wall-clock sampling. The handler is installed only while one of
/// the two is on. All members are thread-safe.
class Sampler {
 public:
  Sampler(threads::ThreadList& threads, const config::RecorderOptions& options)
      : threads_(threads), options_(options) {}

  /// A `cpu_period` of 0 turns CPU-time sampling off. After a failure, all sampling is off.
  Status configure(std::int64_t cpu_period, bool wall);
  void stop() noexcept;
  JFR_INTERNAL_API bool samples_cpu();

  /// Starts sampling a thread that is being attached, if sampling is on.
  Status add(jfr_thread& thread);
  void remove(const jfr_thread& thread);

  /// Takes one wall-clock sample of the thread, which becomes a jdk.StackTraceRequest event.
  void sample_now(jfr_thread& thread);

  /// Given a thread's walker data, says whether the thread can safely be sent a signal. If not, the
  /// request is made for it from the walker thread. Set this before the first thread is attached.
  std::function<bool(void*)> may_interrupt;

 private:
  struct Sampled {
    /// The handles with this thread id. Only the newest is sampled, since an older one may belong
    /// to a thread that ended without detaching.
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

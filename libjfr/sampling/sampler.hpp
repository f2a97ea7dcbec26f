// The CPU-time and wall-clock samplers.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <mutex>
#include <string>
#include <unordered_map>
#include <vector>

#include <jfr/result.hpp>

#include "recorder/config/options.hpp"
#include "recorder/threads/thread_list.hpp"
#include "sampling/sampled_thread.hpp"
#include "sampling/sampling_signal.hpp"

namespace jfr::detail::sampling {

/// What the sampler has to record that belongs in no thread's queue.
struct CpuReport {
  struct Loss {
    std::shared_ptr<const threads::ThreadIdentity> thread;
    std::int64_t samples = 0;
  };

  std::int64_t process_nanos = 0;  ///< The process's CPU time since the last report.
  std::vector<Loss> of_refused_threads;
};

/// Makes stack-trace requests from a signal handler. The signal comes from each thread's CPU timer,
/// or from the walker thread for wall-clock sampling. The handler is installed only while one of
/// the two is on. All members are thread-safe.
class Sampler {
 public:
  Sampler(threads::ThreadList& threads, threads::SharedState& shared,
          const config::RecorderOptions& options)
      : threads_(threads), shared_(shared), options_(options) {}

  /// A `cpu_period` of 0 turns CPU-time sampling off. After a failure, all sampling is off.
  Status configure(std::int64_t cpu_period, bool wall);
  void stop() noexcept;
  /// The signal that CPU time is sampled with, or 0 if it is not sampled.
  int cpu_signal();

  /// Starts sampling a thread that is being attached, if sampling is on.
  Status add(jfr_thread& thread);
  /// The thread's queue must still be open, since the time after its last sample may go there.
  void remove(const jfr_thread& thread) noexcept;
  /// Has the CPU time of a thread that could not be attached reported as lost.
  void watch_refused(const jfr_thread_info& info);

  /// Takes one wall-clock sample of the thread, which becomes a jdk.StackTraceRequest event.
  void sample_now(jfr_thread& thread);
  /// Looks for CPU time that no signal accounts for, and counts it as lost. Call it about once a
  /// second.
  void audit();
  CpuReport take_report();

  /// Given a thread's walker data, says whether the thread can safely be sent a signal. If not, the
  /// request is made for it from the walker thread. Set this before the first thread is attached.
  std::function<bool(void*)> may_interrupt;

 private:
  enum class Notice : std::uint8_t { no_perf, blocked_signal };

  Status add_locked(jfr_thread& thread);
  Status start_timers(SampledThread& thread);
  /// It fails only if perf was asked for by name.
  Status start_perf_timer(SampledThread& thread);
  void resume_perf_timer(SampledThread& thread) noexcept;
  /// Returns false if the thread has ended.
  bool audit(SampledThread& thread);
  void settle(SampledThread& thread);
  void note_process_time() noexcept;
  void say_once(Notice notice, const std::string& text);
  void stop_locked() noexcept;

  threads::ThreadList& threads_;
  threads::SharedState& shared_;
  const config::RecorderOptions& options_;
  std::mutex mutex_;
  SamplingSignal signal_;
  bool signal_was_taken_over_ = false;
  std::int64_t cpu_period_ = 0;
  std::unordered_map<std::int32_t, SampledThread> sampled_;

  std::uint64_t phase_ = 0;  // of the last timer, as a fraction of 2^64
  /// What the threads that have left used, less what their samples stand for.
  std::int64_t debt_of_departed_ = 0;
  std::int64_t process_time_reported_ = 0;
  CpuReport report_;
  std::uint32_t notices_given_ = 0;
};

}  // namespace jfr::detail::sampling

// One thread of the operating system as the samplers see it: its timers, and its signal's handling.
#pragma once

#include <atomic>
#include <cstdint>
#include <memory>
#include <vector>

#include "os/cpu_timer.hpp"
#include "recorder/threads/thread_state.hpp"
#include "sampling/cpu_account.hpp"
#include "sampling/walk_budget.hpp"

namespace jfr::detail::sampling {

/// Counts samples of that consumer as lost, unless the thread's queue is closed to it. Signal-safe.
void count_skipped(jfr_thread& thread, std::uint32_t consumer, std::int64_t samples) noexcept;

/// The sampling state of one thread. Change it only while it is out of its signal's table, so that
/// no handler is using it.
struct SampledThread {
  /// Starts the tick timer, and the account. If the perf timer is running, that takes the samples
  /// in user mode, and the tick timer only those in the kernel. Otherwise, `phase` and `lead` are
  /// as in CpuAccount::open. If it returns false, errno is set.
  bool start_tick_timer(std::int64_t period, std::int64_t phase, std::int64_t lead,
                        int signal) noexcept;
  void stop_timers() noexcept;
  /// Takes the samples that are due. Only the thread's own handler calls it.
  void on_signal(os::SignalCause cause, void* ucontext) noexcept;

  std::int32_t id = 0;
  /// The handles with this id. Only the last is sampled, since an older one may belong to a thread
  /// that ended without detaching. There is none if the recorder refused the thread.
  std::vector<jfr_thread*> handles;
  /// Set only for a thread that was refused, whose CPU time is reported as lost.
  std::shared_ptr<const threads::ThreadIdentity> refused;

  os::PerfTimer perf_timer;
  os::TickTimer tick_timer;
  CpuAccount account;
  /// A wall-clock sample has been asked for, and the handler has not run since.
  std::atomic<bool> wall_sample_pending = false;
  /// The handler has stopped the perf timer, because it had to skip most of its signals.
  std::atomic<bool> perf_timer_is_paused = false;

 private:
  std::int64_t periods_for(os::SignalCause cause, std::int64_t cpu_now) noexcept;
  bool may_walk(bool for_wall_clock, std::int64_t cpu_now, std::int64_t wall_now) noexcept;
  void note_perf_signal(bool skipped) noexcept;

  WalkBudget cpu_budget_;
  WalkBudget wall_budget_;
  std::int64_t sleeps_ = 0;
  int surplus_of_skips_ = 0;
  std::int64_t kernel_ticks_ = 0;
};

}  // namespace jfr::detail::sampling

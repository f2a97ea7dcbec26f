// The part of sampling that runs in the sampled thread's signal handler.
#include "sampling/sampled_thread.hpp"

#include <algorithm>
#include <utility>

#include "sampling/request.hpp"

namespace jfr::detail::sampling {
namespace {

// Shorter than any kernel's tick, so a timer with this period expires at every tick.
constexpr std::int64_t kEveryTick = 100'000;
// A thread that is this far behind has made a long system call, or had its perf event throttled.
constexpr std::int64_t kLargestKernelDebt = 50'000'000;
// A signal costs time even if it is skipped. The perf timer is paused once it has caused this many
// skips beyond three for each sample.
constexpr int kSkipsPerSample = 3;
constexpr int kLargestSurplusOfSkips = 100;

}  // namespace

void count_skipped(jfr_thread& thread, std::uint32_t consumer, std::int64_t samples) noexcept {
  if (samples <= 0 || !thread.queue.enter(consumer)) return;
  thread.queue.add_lost(consumer, static_cast<std::uint64_t>(samples));
  thread.shared.load()->count_lost(JFR_LOSS_SAMPLE_SKIPPED, static_cast<std::uint64_t>(samples));
  thread.queue.leave();
}

bool SampledThread::start_tick_timer(std::int64_t period, std::int64_t phase, std::int64_t lead,
                                     int signal) noexcept {
  const std::int64_t now = os::cpu_nanos_of(id).value_or(0);
  if (perf_timer.is_running()) {
    kernel_ticks_ = os::kernel_ticks_of(id);
    account.open(now, period, period, period / 2);
    return tick_timer.start(id, kEveryTick, kEveryTick, signal);
  }
  account.open(now, period, phase, lead);
  return tick_timer.start(id, std::max<std::int64_t>(phase - lead, 1), period, signal);
}

void SampledThread::stop_timers() noexcept {
  perf_timer.stop();
  tick_timer.stop();
  perf_timer_is_paused = false;
}

std::int64_t SampledThread::periods_for(os::SignalCause cause, std::int64_t cpu_now) noexcept {
  const bool far_behind = account.debt(cpu_now) > account.period() + kLargestKernelDebt;
  // Both timers may signal at the end of a long system call. Its time goes to the first signal,
  // since that one's walk may leave no budget for the second.
  if (cause == os::SignalCause::perf_timer)
    return far_behind ? account.charge(cpu_now) : account.charge(cpu_now, 1);
  if (cause != os::SignalCause::tick_timer) return 0;
  if (!perf_timer.is_running()) return account.charge(cpu_now);
  // The perf timer samples only user mode, so the time that it has not charged was spent in the
  // kernel. That time is charged to a tick that found the thread in the kernel.
  const std::int64_t ticks = os::kernel_ticks_of(id);
  const bool in_kernel = std::exchange(kernel_ticks_, ticks) < ticks;
  return in_kernel || far_behind ? account.charge(cpu_now) : 0;
}

// A sleeping thread's CPU clock stands still, so its CPU budget does not refill, and its wall-clock
// samples use the wall-clock budget instead. That applies only if the thread has slept since the
// last check. One that was just waiting for a processor must not spend its time slice on a walk.
bool SampledThread::may_walk(bool for_wall_clock, std::int64_t cpu_now,
                             std::int64_t wall_now) noexcept {
  if (cpu_budget_.allows(cpu_now)) return true;
  if (!for_wall_clock || !wall_budget_.allows(wall_now)) return false;
  const std::int64_t sleeps = os::times_thread_has_slept();
  if (std::exchange(sleeps_, sleeps) == sleeps) return false;
  cpu_budget_.forgive(cpu_now);
  return true;
}

void SampledThread::note_perf_signal(bool skipped) noexcept {
  surplus_of_skips_ = std::max(surplus_of_skips_ + (skipped ? 1 : -kSkipsPerSample), 0);
  if (surplus_of_skips_ <= kLargestSurplusOfSkips) return;
  surplus_of_skips_ = 0;
  perf_timer.stop();
  perf_timer_is_paused = true;
}

void SampledThread::on_signal(os::SignalCause cause, void* ucontext) noexcept {
  jfr_thread& thread = *handles.back();
  const std::int64_t cpu_now = os::thread_cpu_nanos();
  const std::int64_t periods = periods_for(cause, cpu_now);
  // The signal for a wall-clock sample merges with a timer's signal that is pending, so the sample
  // is taken whatever this signal's cause is.
  const bool wall = wall_sample_pending.exchange(false);
  if (periods == 0 && !wall) return;

  const std::int64_t wall_now = thread.clock.now();
  const bool skipped = !may_walk(wall, cpu_now, wall_now);
  if (cause == os::SignalCause::perf_timer) note_perf_signal(skipped);
  if (skipped) {
    count_skipped(thread, threads::kCpuTimeConsumer, periods);
    count_skipped(thread, threads::kRequestConsumer, wall ? 1 : 0);
    return;
  }
  const jfr_origin origin{.ucontext = ucontext, .caller_pc = nullptr, .caller_fp = nullptr};
  const std::int64_t context = thread.context->load(std::memory_order_relaxed);
  if (periods > 0) {
    submit_request(thread, threads::kCpuTimeConsumer, origin, context, RequestKind::plain,
                   periods * account.period());
  }
  if (wall)
    submit_request(thread, threads::kRequestConsumer, origin, context, RequestKind::wall_sample);
  const std::int64_t cost = os::thread_cpu_nanos() - cpu_now;
  cpu_budget_.spend(cpu_now, cost);
  wall_budget_.spend(wall_now, cost);
}

}  // namespace jfr::detail::sampling

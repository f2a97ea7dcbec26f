// Keeps a CPU timer for each thread, and accounts for the time that the timers miss.
#include "sampling/sampler.hpp"

#include <cerrno>
#include <optional>
#include <system_error>
#include <utility>

#include "base/exceptions.hpp"
#include "os/system.hpp"
#include "os/thread_listing.hpp"
#include "sampling/request.hpp"

namespace jfr::detail::sampling {
namespace {

// Steps of the golden ratio spread the timers' phases more evenly than random numbers would.
constexpr std::uint64_t kPhaseStep = 0x9e3779b97f4a7c15;
// A thread whose timer is this late is checked for a blocked signal.
constexpr std::int64_t kOverdue = 100'000'000;

Error timer_error(int cause) {
  return {ErrorCode::no_resources,
          "cannot start a thread's CPU timer: " + std::generic_category().message(cause)};
}

}  // namespace

Status Sampler::configure(std::int64_t cpu_period, bool wall) {
  const std::lock_guard lock(mutex_);
  const bool wanted = cpu_period != 0 || wall;
  if (wanted && signal_.number() != 0 && !signal_was_taken_over_ && cpu_period == cpu_period_)
    return {};
  stop_locked();
  if (!wanted) return {};
  Status status = base::without_exceptions([&] {
    if (Status taken = signal_.take(options_.signal, !options_.signal_is_given); !taken)
      return taken;
    cpu_period_ = cpu_period;
    process_time_reported_ = os::process_cpu_nanos();
    std::vector<threads::ThreadList::Visit> visits;
    threads_.all(visits);
    for (const threads::ThreadList::Visit& visit : visits) {
      if (Status added = add_locked(*visit.thread); !added) return added;
    }
    return Status();
  });
  if (!status) stop_locked();
  return status;
}

void Sampler::stop() noexcept {
  const std::lock_guard lock(mutex_);
  stop_locked();
}

void Sampler::stop_locked() noexcept {
  if (signal_.number() == 0) return;
  for (auto& [id, thread] : sampled_) {
    signal_.threads().erase(id);
    thread.stop_timers();
    if (cpu_period_ != 0) base::ignoring_exceptions([&] { audit(thread); });
  }
  sampled_.clear();
  note_process_time();
  cpu_period_ = debt_of_departed_ = 0;
  signal_was_taken_over_ = false;
  signal_.release();
}

int Sampler::cpu_signal() {
  const std::lock_guard lock(mutex_);
  return cpu_period_ != 0 && !signal_was_taken_over_ ? signal_.number() : 0;
}

Status Sampler::add(jfr_thread& thread) {
  const std::lock_guard lock(mutex_);
  return signal_.number() != 0 ? add_locked(thread) : Status();
}

Status Sampler::add_locked(jfr_thread& thread) {
  if (thread.os_id == 0) return {};
  SampledThread& sampled = sampled_[thread.os_id];
  // The thread's handler may be reading the list, so the new one is made beside it.
  std::vector<jfr_thread*> handles = sampled.handles;
  // The last handle is the one that is sampled. A handle that the thread has made for itself knows
  // more about it, so one that is only for CPU samples never takes that place from another.
  const bool supersedes = !thread.cpu_samples_only || handles.empty();
  handles.insert(supersedes ? handles.end() : handles.begin(), &thread);
  signal_.threads().erase(thread.os_id);
  sampled.id = thread.os_id;
  sampled.handles = std::move(handles);
  sampled.refused.reset();
  Status started = supersedes && cpu_period_ != 0 ? start_timers(sampled) : Status();
  if (!signal_.threads().insert(sampled.id, &sampled))
    return Error{ErrorCode::limit, "there is no room to sample another thread"};
  return started;
}

Status Sampler::start_perf_timer(SampledThread& thread) {
  const bool by_name = options_.cpu_timer == os::CpuTimerKind::perf;
  if (!by_name &&
      (options_.cpu_timer == os::CpuTimerKind::posix || cpu_period_ >= os::tick_nanos()))
    return {};
  std::string obstacle = "a seccomp filter may forbid perf events (cputimer=perf tries them)";
  if (by_name || !os::has_seccomp_filter()) {
    const os::PerfTimer::Outcome outcome =
        thread.perf_timer.start(thread.id, cpu_period_, signal_.number());
    const int cause = errno;
    if (outcome == os::PerfTimer::Outcome::started || cause == ESRCH) return {};
    if (by_name && outcome == os::PerfTimer::Outcome::forbidden) return timer_error(cause);
    obstacle = "a perf event was refused (" + std::generic_category().message(cause) + ")";
  }
  if (cpu_period_ < os::tick_nanos()) {
    say_once(Notice::no_perf, obstacle + ", so samples come at the kernel's tick of " +
                                  std::to_string(os::tick_nanos() / 1000) +
                                  "us, and each stands for several periods");
  }
  return {};
}

// If the thread's walks are still slow, its handler soon pauses the timer again.
void Sampler::resume_perf_timer(SampledThread& thread) noexcept {
  signal_.threads().erase(thread.id);
  thread.perf_timer_is_paused = thread.perf_timer.start(thread.id, cpu_period_, signal_.number()) !=
                                os::PerfTimer::Outcome::started;
  signal_.threads().insert(thread.id, &thread);
}

Status Sampler::start_timers(SampledThread& thread) {
  thread.stop_timers();
  if (signal_was_taken_over_) {
    thread.account.open(os::cpu_nanos_of(thread.id).value_or(0), cpu_period_, cpu_period_, 0);
    return {};
  }
  if (Status started = start_perf_timer(thread); !started) return started;
  phase_ += kPhaseStep;
  const auto phase = static_cast<std::int64_t>(static_cast<double>(phase_) * 0x1p-64 *
                                               static_cast<double>(cpu_period_));
  // The next tick comes half a tick after the expiry on average, so the timer expires that early.
  // That overcharges short threads that start in step with the ticks, as they do on a busy machine.
  // So nothing is charged in advance while the departed threads are overcharged by a period or
  // more.
  const std::int64_t lead = debt_of_departed_ > -cpu_period_ ? os::tick_nanos() / 2 : 0;
  if (thread.start_tick_timer(cpu_period_, phase, lead, signal_.number())) return {};
  const int cause = errno;
  thread.stop_timers();
  return os::thread_exists(thread.id) ? timer_error(cause) : Status();
}

void Sampler::remove(const jfr_thread& thread) noexcept {
  const std::lock_guard lock(mutex_);
  const auto found = sampled_.find(thread.os_id);
  if (found == sampled_.end() || found->second.refused) return;
  SampledThread& sampled = found->second;
  signal_.threads().erase(sampled.id);
  if (cpu_period_ != 0 && sampled.handles.size() == 1 && sampled.handles[0] == &thread)
    base::ignoring_exceptions([&] { settle(sampled); });
  std::erase(sampled.handles, &thread);
  if (sampled.handles.empty())
    sampled_.erase(found);
  else
    signal_.threads().insert(sampled.id, &sampled);
}

// Charges a departing thread with the CPU time after its last sample. The remainders of less than a
// period are added up over all departing threads, and the thread that completes a period is charged
// with it. So each kind of short thread gets samples in proportion to its CPU time.
void Sampler::settle(SampledThread& thread) {
  jfr_thread& handle = *thread.handles.back();
  if (!handle.queue.looks_open(threads::kCpuTimeConsumer) || !audit(thread)) return;
  const std::optional<std::int64_t> now = os::cpu_nanos_of(thread.id);
  if (!now) return;
  const std::int64_t debt = thread.account.debt(*now);
  std::int64_t periods = std::max<std::int64_t>(debt / cpu_period_, 0);
  debt_of_departed_ += debt - periods * cpu_period_;
  if (debt_of_departed_ >= cpu_period_) {
    debt_of_departed_ -= cpu_period_;
    ++periods;
  }
  if (periods > 0) {
    submit_request(handle, threads::kCpuTimeConsumer, {}, *handle.context,
                   RequestKind::unsampled_time, periods * cpu_period_);
  }
}

void Sampler::watch_refused(const jfr_thread_info& info) {
  const auto id = static_cast<std::int32_t>(info.os_id);
  const std::lock_guard lock(mutex_);
  if (cpu_period_ == 0 || id == 0 || sampled_.contains(id)) return;
  auto identity = std::make_shared<const threads::ThreadIdentity>(info);
  SampledThread& thread = sampled_[id];
  thread.id = id;
  thread.refused = std::move(identity);
  thread.account.open(os::cpu_nanos_of(id).value_or(0), cpu_period_, cpu_period_ / 2, 0);
}

void Sampler::sample_now(jfr_thread& thread) {
  const bool interrupt = thread.os_id != 0 && (!may_interrupt || may_interrupt(thread.walker_data));
  // While we hold the lock, the signal's handler cannot be removed.
  const std::lock_guard lock(mutex_);
  const auto found = sampled_.find(thread.os_id);
  if (thread.os_id != 0 && (found == sampled_.end() || found->second.handles.empty() ||
                            found->second.handles.back() != &thread))
    return;
  if (!interrupt) {
    submit_request(thread, threads::kRequestConsumer, {}, *thread.context,
                   RequestKind::wall_sample);
    return;
  }
  if (!os::thread_exists(thread.os_id)) return;
  // The thread has not run since the last time, or it blocks the signal.
  if (found->second.wall_sample_pending.exchange(true))
    count_skipped(thread, threads::kRequestConsumer, 1);
  if (!signal_was_taken_over_) os::interrupt_thread(thread.os_id, signal_.number());
}

void Sampler::audit() {
  const std::lock_guard lock(mutex_);
  if (signal_.number() == 0) return;
  if (!signal_was_taken_over_ && !signal_.has_our_handler()) {
    signal_was_taken_over_ = true;
    for (auto& [id, thread] : sampled_) {
      signal_.threads().erase(id);
      thread.stop_timers();
    }
    options_.say("the program has installed its own handler of signal " +
                 std::to_string(signal_.number()) +
                 ", so samples are lost from now on; choose another with the option signal");
  }
  if (cpu_period_ == 0) return;
  note_process_time();
  for (auto entry = sampled_.begin(); entry != sampled_.end();) {
    const bool exists = audit(entry->second);
    if (!exists)
      signal_.threads().erase(entry->first);
    else if (entry->second.perf_timer_is_paused.exchange(false))
      resume_perf_timer(entry->second);
    entry = exists ? std::next(entry) : sampled_.erase(entry);
  }
}

bool Sampler::audit(SampledThread& thread) {
  const std::optional<std::int64_t> now = os::cpu_nanos_of(thread.id);
  if (!now) return false;
  if (thread.refused) {
    if (const std::int64_t periods = thread.account.charge(*now); periods > 0) {
      shared_.count_lost(JFR_LOSS_SAMPLE_SKIPPED, static_cast<std::uint64_t>(periods));
      report_.of_refused_threads.push_back({thread.refused, periods});
    }
    return true;
  }
  // A long system call delays the signal too, but then the time is charged when the call returns.
  if (!signal_was_taken_over_ && (thread.account.debt(*now) < cpu_period_ + kOverdue ||
                                  !os::blocks_signal(thread.id, signal_.number())))
    return true;
  count_skipped(*thread.handles.back(), threads::kCpuTimeConsumer, thread.account.charge(*now));
  // The threads of another recorder block every signal.
  if (const std::string name = os::thread_name(thread.id);
      !signal_was_taken_over_ && !name.starts_with("jfr-")) {
    say_once(Notice::blocked_signal, "the thread \"" + name + "\" blocks signal " +
                                         std::to_string(signal_.number()) +
                                         ", so its CPU time is counted as lost samples");
  }
  return true;
}

void Sampler::note_process_time() noexcept {
  if (cpu_period_ == 0) return;
  const std::int64_t now = os::process_cpu_nanos();
  report_.process_nanos += now - std::exchange(process_time_reported_, now);
}

CpuReport Sampler::take_report() {
  const std::lock_guard lock(mutex_);
  return std::exchange(report_, {});
}

void Sampler::say_once(Notice notice, const std::string& text) {
  const std::uint32_t bit = 1U << static_cast<unsigned>(notice);
  if ((std::exchange(notices_given_, notices_given_ | bit) & bit) == 0) options_.say(text);
}

}  // namespace jfr::detail::sampling

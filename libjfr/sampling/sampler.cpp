// Installs the sampling signal's handler, and keeps a CPU timer for each thread.
#include "sampling/sampler.hpp"

#include <cerrno>
#include <cstdlib>
#include <string>

#include "base/exceptions.hpp"
#include "sampling/request.hpp"
#include "sampling/thread_table.hpp"

namespace jfr::detail::sampling {
namespace {

struct SignalState {
  std::atomic<std::int64_t> cpu_period;
  ThreadTable<jfr_thread> threads;
};

// The state for each signal number. An entry is never freed, since a handler may start to run at
// any time.
std::array<std::atomic<SignalState*>, NSIG> signal_states;

SignalState& state_of(int signal) {
  return *signal_states[static_cast<std::size_t>(signal)].load();
}

// A walk that outlasts the period would otherwise leave the thread no time at all.
void take_sample(jfr_thread& thread, std::uint32_t consumer, void* ucontext, std::int64_t periods,
                 std::int64_t period) noexcept {
  const std::int64_t start = thread.clock.now();
  if (thread.backoff.allows(start)) {
    submit_request(thread, consumer,
                   {.ucontext = ucontext, .caller_pc = nullptr, .caller_fp = nullptr},
                   periods * period);
    thread.backoff.note_sample(start, thread.clock.now());
  } else if (thread.queue.enter(consumer)) {
    thread.queue.add_lost(consumer, static_cast<std::uint64_t>(periods));
    thread.shared.load()->count_lost(JFR_LOSS_QUEUE_BUSY, static_cast<std::uint64_t>(periods));
    thread.queue.leave();
  }
}

}  // namespace

void Sampler::on_signal(int signal, siginfo_t* info, void* ucontext) {
  const int saved = errno;
  SignalState& state = state_of(signal);
  state.threads.visit(os::current_thread_id(), [&](jfr_thread& thread) {
    if (const std::int64_t periods = os::CpuTimer::periods_of(*info); periods > 0)
      take_sample(thread, threads::kCpuTimeConsumer, ucontext, periods, state.cpu_period.load());
    else if (os::CpuTimer::is_interruption(*info))
      take_sample(thread, threads::kRequestConsumer, ucontext, 1, 0);
  });
  errno = saved;
}

Status Sampler::take_signal() {
  const std::lock_guard lock(os::handle_mutex());  // another recorder may want the same signal
  const int signal = options_.signal;
  ::sigaction(signal, nullptr, &before_);
  if (before_.sa_handler != SIG_DFL && before_.sa_handler != SIG_IGN) {
    return Error{
        ErrorCode::no_resources,
        "signal " + std::to_string(signal) +
            " already has a handler; choose another to sample with, as in signal=SIGVTALRM"};
  }
  std::atomic<SignalState*>& state = signal_states[static_cast<std::size_t>(signal)];
  // Unlike new, calloc does not touch the pages, so the unused part of the table costs no memory.
  if (state == nullptr) state = static_cast<SignalState*>(std::calloc(1, sizeof(SignalState)));
  if (state == nullptr) throw std::bad_alloc();
  struct sigaction action{};
  action.sa_sigaction = on_signal;
  action.sa_flags = SA_SIGINFO | SA_RESTART;
  has_signal_ = ::sigaction(signal, &action, nullptr) == 0;
  return has_signal_ ? Status()
                     : Error{ErrorCode::no_resources, "cannot handle the sampling signal"};
}

Status Sampler::configure(std::int64_t cpu_period, bool wall) {
  const std::lock_guard lock(mutex_);
  const bool wanted = cpu_period != 0 || wall;
  if (wanted && has_signal_ && cpu_period == cpu_period_) return {};
  stop_locked();
  if (!wanted) return {};
  Status status = base::without_exceptions([&] {
    if (Status taken = take_signal(); !taken) return taken;
    state_of(options_.signal).cpu_period = cpu_period_ = cpu_period;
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
  if (!std::exchange(has_signal_, false)) return;
  for (auto& [id, sampled] : sampled_) {
    sampled.timer.stop();
    state_of(options_.signal).threads.erase(id);
  }
  sampled_.clear();
  const std::lock_guard lock(os::handle_mutex());
  struct sigaction now{};
  ::sigaction(options_.signal, nullptr, &now);
  if (now.sa_sigaction != on_signal) return;  // the host has installed its own handler
  // Ignoring a signal discards those that are pending, which by default would end the process.
  now = {};
  now.sa_handler = SIG_IGN;
  ::sigaction(options_.signal, &now, nullptr);
  ::sigaction(options_.signal, &before_, nullptr);
}

bool Sampler::samples_cpu() {
  const std::lock_guard lock(mutex_);
  return has_signal_ && cpu_period_ != 0;
}

Status Sampler::add(jfr_thread& thread) {
  const std::lock_guard lock(mutex_);
  return has_signal_ ? add_locked(thread) : Status();
}

Status Sampler::add_locked(jfr_thread& thread) {
  if (thread.os_id == 0) return {};
  Sampled& sampled = sampled_[thread.os_id];
  // A handle that the thread has made for itself knows more about it.
  if (thread.cpu_samples_only && !sampled.handles.empty()) {
    sampled.handles.insert(sampled.handles.begin(), &thread);
    return {};
  }
  sampled.handles.push_back(&thread);
  ThreadTable<jfr_thread>& table = state_of(options_.signal).threads;
  table.erase(thread.os_id);
  if (!table.insert(thread.os_id, &thread))
    return Error{ErrorCode::limit, "there is no room to sample another thread"};
  if (cpu_period_ == 0) return {};
  return sampled.timer.start(thread.os_id, cpu_period_, options_.signal, options_.cpu_timer);
}

void Sampler::remove(const jfr_thread& thread) {
  const std::lock_guard lock(mutex_);
  const auto found = sampled_.find(thread.os_id);
  if (found == sampled_.end()) return;
  std::vector<jfr_thread*>& handles = found->second.handles;
  ThreadTable<jfr_thread>& table = state_of(options_.signal).threads;
  table.erase(thread.os_id);
  std::erase(handles, &thread);
  if (handles.empty())
    sampled_.erase(found);
  else
    table.insert(thread.os_id, handles.back());
}

bool Sampler::is_sampled(const jfr_thread& thread) const {
  const auto found = sampled_.find(thread.os_id);
  return found != sampled_.end() && found->second.handles.back() == &thread;
}

void Sampler::sample_now(jfr_thread& thread) {
  const bool interrupt = thread.os_id != 0 && (!may_interrupt || may_interrupt(thread.walker_data));
  // While we hold the lock, the signal's handler cannot be removed.
  const std::lock_guard lock(mutex_);
  if (thread.os_id != 0 && !is_sampled(thread)) return;
  if (interrupt)
    os::interrupt_thread(thread.os_id, options_.signal);
  else
    submit_request(thread, threads::kRequestConsumer, {}, 0);
}

}  // namespace jfr::detail::sampling

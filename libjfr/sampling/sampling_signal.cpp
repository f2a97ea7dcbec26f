// Installs and removes the sampling signal's handler.
#include "sampling/sampling_signal.hpp"

#include <algorithm>
#include <array>
#include <atomic>
#include <cerrno>
#include <cstdlib>
#include <mutex>
#include <new>
#include <string>

#include "os/process.hpp"
#include "os/system.hpp"

namespace jfr::detail::sampling {
namespace {

// The table for each signal number. One is never freed, since a handler may start at any time.
std::array<std::atomic<ThreadTable<SampledThread>*>, NSIG> tables_by_signal;

void on_sampling_signal(int signal, siginfo_t* info, void* ucontext) {
  const int saved = errno;
  tables_by_signal[static_cast<std::size_t>(signal)].load()->visit(
      os::current_thread_id(),
      [&](SampledThread& thread) { thread.on_signal(os::cause_of(*info), ucontext); });
  errno = saved;
}

}  // namespace

bool SamplingSignal::try_to_take(int signal) {
  ::sigaction(signal, nullptr, &before_);
  if (before_.sa_handler != SIG_DFL && before_.sa_handler != SIG_IGN) return false;
  using Table = ThreadTable<SampledThread>;
  std::atomic<Table*>& table = tables_by_signal[static_cast<std::size_t>(signal)];
  // Unlike new, calloc does not touch the pages, so the unused part of the table costs no memory.
  if (table == nullptr) table = static_cast<Table*>(std::calloc(1, sizeof(Table)));
  if (table == nullptr) throw std::bad_alloc();
  struct sigaction action{};
  action.sa_sigaction = on_sampling_signal;
  action.sa_flags = SA_SIGINFO | SA_RESTART;
  if (::sigaction(signal, &action, nullptr) == 0) number_ = signal;
  return number_ != 0;
}

Status SamplingSignal::take(int wanted, bool may_choose) {
  const std::lock_guard lock(os::handle_mutex());  // another recorder may want the same signal
  if (try_to_take(wanted)) return {};
  if (may_choose && std::ranges::any_of(os::spare_sample_signals(),
                                        [&](int signal) { return try_to_take(signal); }))
    return {};
  return Error{ErrorCode::no_resources,
               "signal " + std::to_string(wanted) + " already has a handler" +
                   (may_choose ? ", as have the spare ones" : "") +
                   "; choose another to sample with, as in signal=SIGPROF"};
}

void SamplingSignal::release() noexcept {
  const std::lock_guard lock(os::handle_mutex());
  if (number_ != 0 && has_our_handler()) {
    // Ignoring a signal discards those that are pending, which by default would end the process.
    struct sigaction ignore{};
    ignore.sa_handler = SIG_IGN;
    ::sigaction(number_, &ignore, nullptr);
    ::sigaction(number_, &before_, nullptr);
  }
  number_ = 0;
}

bool SamplingSignal::has_our_handler() const noexcept {
  struct sigaction now{};
  ::sigaction(number_, nullptr, &now);
  return now.sa_sigaction == on_sampling_signal;
}

ThreadTable<SampledThread>& SamplingSignal::threads() const {
  return *tables_by_signal[static_cast<std::size_t>(number_)].load();
}

}  // namespace jfr::detail::sampling

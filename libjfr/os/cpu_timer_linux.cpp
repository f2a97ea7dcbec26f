// CPU timers on Linux: a perf event if the kernel allows it, and otherwise a POSIX timer.
#include <fcntl.h>
#include <linux/perf_event.h>
#include <sys/ioctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <system_error>
#include <utility>

#include "base/quantities.hpp"
#include "os/cpu_timer.hpp"

namespace jfr::detail::os {
namespace {

base::File open_cpu_clock(std::int32_t thread_id, std::int64_t period, bool with_kernel) {
  perf_event_attr event{};
  event.size = sizeof event;
  event.type = PERF_TYPE_SOFTWARE;
  event.config = PERF_COUNT_SW_CPU_CLOCK;
  event.sample_period = static_cast<std::uint64_t>(period);
  event.disabled = 1;
  event.exclude_kernel = with_kernel ? 0 : 1;
  return base::File(static_cast<int>(
      ::syscall(SYS_perf_event_open, &event, thread_id, -1, -1, PERF_FLAG_FD_CLOEXEC)));
}

// Each perf event takes a file descriptor. The kernel gives out the lowest free number, so refusing
// one in the upper half of the limit leaves that half to the host program.
bool is_below_half_the_limit(int descriptor) {
  rlimit limit{};
  if (::getrlimit(RLIMIT_NOFILE, &limit) == 0 &&
      static_cast<rlim_t>(descriptor) < limit.rlim_cur / 2)
    return true;
  errno = EMFILE;
  return false;
}

// Computes what pthread_getcpuclockid would return, for a thread that is known only by its id.
clockid_t cpu_clock_of(std::int32_t thread_id) {
  constexpr std::uint32_t kThreadSchedulerClock = 6;
  return static_cast<clockid_t>(~static_cast<std::uint32_t>(thread_id) << 3 |
                                kThreadSchedulerClock);
}

}  // namespace

bool CpuTimer::start_perf(std::int32_t thread_id, std::int64_t period, int signal) {
  base::File event = open_cpu_clock(thread_id, period, true);
  if (!event) event = open_cpu_clock(thread_id, period, false);
  const int descriptor = event.descriptor();
  const f_owner_ex owner{.type = F_OWNER_TID, .pid = thread_id};
  if (!event || !is_below_half_the_limit(descriptor) ||
      ::fcntl(descriptor, F_SETOWN_EX, &owner) != 0 || ::fcntl(descriptor, F_SETSIG, signal) != 0 ||
      ::fcntl(descriptor, F_SETFL, O_ASYNC) != 0) {
    return false;
  }
  perf_event_ = ParentOnlyFile(std::move(event));
  return ::ioctl(descriptor, PERF_EVENT_IOC_ENABLE, 0) == 0;
}

bool CpuTimer::start_posix(std::int32_t thread_id, std::int64_t period, int signal) {
  sigevent event{};
  event.sigev_notify = SIGEV_THREAD_ID;
  event.sigev_signo = signal;
  event._sigev_un._tid = thread_id;
  timer_t timer{};
  if (::timer_create(cpu_clock_of(thread_id), &event, &timer) != 0) return false;
  timer_ = timer;
  const timespec every{.tv_sec = period / base::kNanosPerSecond,
                       .tv_nsec = period % base::kNanosPerSecond};
  const itimerspec setting{.it_interval = every, .it_value = every};
  return ::timer_settime(timer, 0, &setting, nullptr) == 0;
}

Status CpuTimer::start(std::int32_t thread_id, std::int64_t period, int signal, CpuTimerKind kind) {
  stop();
  if ((kind != CpuTimerKind::posix && start_perf(thread_id, period, signal)) ||
      (kind != CpuTimerKind::perf && start_posix(thread_id, period, signal))) {
    return {};
  }
  const int cause = errno;
  stop();
  if (::syscall(SYS_tgkill, ::getpid(), thread_id, 0) != 0 && errno == ESRCH) return {};
  return Error{ErrorCode::no_resources,
               "cannot start a thread's CPU timer: " + std::generic_category().message(cause)};
}

void CpuTimer::stop() noexcept {
  if (perf_event_) {
    // A child that is being forked may hold the descriptor for a moment after we close it.
    ::ioctl(perf_event_.descriptor(), PERF_EVENT_IOC_DISABLE, 0);
    ::fcntl(perf_event_.descriptor(), F_SETFL, 0);
    perf_event_ = {};
  }
  if (timer_) static_cast<void>(::timer_delete(*timer_));
  timer_.reset();
}

std::int64_t CpuTimer::periods_of(const siginfo_t& signal) noexcept {
  // POSIX CPU timers are checked only at the kernel's tick, so they often overrun.
  if (signal.si_code == SI_TIMER) return std::int64_t{1} + signal.si_overrun;
  return signal.si_code == POLL_IN ? 1 : 0;
}

bool CpuTimer::is_interruption(const siginfo_t& signal) noexcept {
  return signal.si_code == SI_TKILL;
}

}  // namespace jfr::detail::os

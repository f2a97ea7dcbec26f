// CPU clocks, POSIX timers and perf events on Linux.
#include <fcntl.h>
#include <linux/perf_event.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <cerrno>
#include <utility>

#include "base/file.hpp"
#include "os/cpu_timer.hpp"
#include "os/timespec.hpp"

// The manual page has this name, and so has musl, but not every glibc.
#ifndef sigev_notify_thread_id
#define sigev_notify_thread_id _sigev_un._tid  // NOLINT(readability-identifier-naming)
#endif

namespace jfr::detail::os {
namespace {

// The value that tells a TickTimer's signal from any other with the code SI_TIMER.
constexpr int kTickMark = 0x4a465201;
// The kernel rounds this up to one page, which is the least that a perf event can be mapped with.
constexpr std::size_t kHeaderSize = sizeof(perf_event_mmap_page);

// The first two advance only at the kernel's tick.
enum class ThreadClock : std::uint8_t { all_ticks = 4, user_ticks = 5, exact = 6 };

// Computes what pthread_getcpuclockid would return, for a thread that is known only by its id.
clockid_t clock_of(std::int32_t thread_id, ThreadClock kind) {
  return static_cast<clockid_t>(~static_cast<std::uint32_t>(thread_id) << 3 |
                                static_cast<std::uint32_t>(kind));
}

std::optional<std::int64_t> read_cpu_clock(clockid_t clock) {
  timespec time{};
  if (::clock_gettime(clock, &time) != 0) return std::nullopt;
  return nanos_of(time);
}

}  // namespace

std::optional<std::int64_t> cpu_nanos_of(std::int32_t thread_id) noexcept {
  return read_cpu_clock(clock_of(thread_id, ThreadClock::exact));
}

std::int64_t thread_cpu_nanos() noexcept {
  return read_cpu_clock(CLOCK_THREAD_CPUTIME_ID).value_or(0);
}

std::int64_t process_cpu_nanos() noexcept {
  return read_cpu_clock(CLOCK_PROCESS_CPUTIME_ID).value_or(0);
}

std::int64_t kernel_ticks_of(std::int32_t thread_id) noexcept {
  const std::int64_t user =
      read_cpu_clock(clock_of(thread_id, ThreadClock::user_ticks)).value_or(0);
  return read_cpu_clock(clock_of(thread_id, ThreadClock::all_ticks)).value_or(0) - user;
}

std::int64_t times_thread_has_slept() noexcept {
  rusage usage{};
  ::syscall(SYS_getrusage, RUSAGE_THREAD, &usage);
  return usage.ru_nvcsw;
}

std::int64_t tick_nanos() noexcept {
  timespec resolution{};
  ::clock_getres(CLOCK_MONOTONIC_COARSE, &resolution);
  return nanos_of(resolution);
}

SignalCause cause_of(const siginfo_t& signal) noexcept {
  if (signal.si_code == POLL_IN) return SignalCause::perf_timer;
  const bool is_tick = signal.si_code == SI_TIMER && signal.si_value.sival_int == kTickMark;
  return is_tick ? SignalCause::tick_timer : SignalCause::other;
}

// It passes for a timer's signal, because exec discards those. One from tgkill would stay pending.
void interrupt_thread(std::int32_t thread_id, int signal) noexcept {
  siginfo_t info{};
  info.si_signo = signal;
  info.si_code = SI_TIMER;
  ::syscall(SYS_rt_tgsigqueueinfo, ::getpid(), thread_id, signal, &info);
}

bool TickTimer::start(std::int32_t thread_id, std::int64_t first, std::int64_t period,
                      int signal) noexcept {
  stop();
  sigevent event{};
  event.sigev_notify = SIGEV_THREAD_ID;
  event.sigev_signo = signal;
  event.sigev_value.sival_int = kTickMark;
  event.sigev_notify_thread_id = thread_id;
  timer_t timer{};
  if (::timer_create(clock_of(thread_id, ThreadClock::exact), &event, &timer) != 0) return false;
  timer_ = timer;
  const itimerspec setting{.it_interval = timespec_of(period), .it_value = timespec_of(first)};
  return ::timer_settime(timer, 0, &setting, nullptr) == 0;
}

void TickTimer::stop() noexcept {
  if (timer_) static_cast<void>(::timer_delete(*timer_));
  timer_.reset();
}

PerfTimer::Outcome PerfTimer::start(std::int32_t thread_id, std::int64_t period,
                                    int signal) noexcept {
  stop();
  perf_event_attr attributes{};
  attributes.size = sizeof attributes;
  attributes.type = PERF_TYPE_SOFTWARE;
  attributes.config = PERF_COUNT_SW_CPU_CLOCK;
  attributes.sample_period = static_cast<std::uint64_t>(period);
  attributes.disabled = 1;
  attributes.exclude_kernel = 1;
  const base::File event(static_cast<int>(
      ::syscall(SYS_perf_event_open, &attributes, thread_id, -1, -1, PERF_FLAG_FD_CLOEXEC)));
  if (!event) {
    return errno == EMFILE || errno == ENFILE || errno == ENOMEM || errno == ESRCH
               ? Outcome::out_of_resources
               : Outcome::forbidden;
  }
  const int descriptor = event.descriptor();
  const f_owner_ex owner{.type = F_OWNER_TID, .pid = thread_id};
  if (::fcntl(descriptor, F_SETOWN_EX, &owner) != 0 || ::fcntl(descriptor, F_SETSIG, signal) != 0 ||
      ::fcntl(descriptor, F_SETFL, O_ASYNC) != 0)
    return Outcome::out_of_resources;
  // The mapping keeps the event alive once the descriptor is closed. A forked child does not get
  // it.
  void* const page = ::mmap(nullptr, kHeaderSize, PROT_READ, MAP_SHARED, descriptor, 0);
  if (page == MAP_FAILED) return Outcome::out_of_resources;
  page_ = page;
  if (::ioctl(descriptor, PERF_EVENT_IOC_ENABLE, 0) == 0) return Outcome::started;
  stop();
  return Outcome::out_of_resources;
}

void PerfTimer::stop() noexcept {
  if (page_ != nullptr) ::syscall(SYS_munmap, std::exchange(page_, nullptr), kHeaderSize);
}

}  // namespace jfr::detail::os

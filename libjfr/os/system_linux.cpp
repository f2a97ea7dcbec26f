// The Linux system calls behind system.hpp.
#include <fcntl.h>
#include <linux/futex.h>
#include <linux/membarrier.h>
#include <pthread.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <chrono>
#include <csignal>
#include <ctime>
#include <thread>
#include <utility>

#include "base/file.hpp"
#include "os/counter.hpp"
#include "os/stack_range.hpp"
#include "os/system.hpp"
#include "os/timespec.hpp"

namespace jfr::detail::os {

std::int32_t current_thread_id() noexcept {
  return static_cast<std::int32_t>(::syscall(SYS_gettid));
}

std::string current_thread_name() {
  std::array<char, 17> name{};
  ::prctl(PR_GET_NAME, name.data());
  return name.data();
}

void name_current_thread(const char* name) noexcept { ::prctl(PR_SET_NAME, name); }

StackRange current_stack() {
  pthread_attr_t attributes;
  if (::pthread_getattr_np(::pthread_self(), &attributes) != 0) return {};
  void* low = nullptr;
  std::size_t size = 0;
  ::pthread_attr_getstack(&attributes, &low, &size);
  ::pthread_attr_destroy(&attributes);
  return {reinterpret_cast<std::uintptr_t>(low), reinterpret_cast<std::uintptr_t>(low) + size};
}

bool thread_exists(std::int32_t thread_id) noexcept {
  return ::syscall(SYS_tgkill, ::getpid(), thread_id, 0) == 0 || errno != ESRCH;
}

bool has_seccomp_filter() noexcept { return ::syscall(SYS_prctl, PR_GET_SECCOMP, 0, 0, 0, 0) > 0; }

int default_sample_signal() noexcept { return SIGSTKFLT; }

std::span<const int> spare_sample_signals() noexcept {
  static constexpr std::array kSignals = {SIGPWR, SIGVTALRM, SIGURG};
  return kSignals;
}

int signal_named(std::string_view lower_case_name) {
  static constexpr auto kSignals = std::to_array<std::pair<std::string_view, int>>({
      {"stkflt", SIGSTKFLT},
      {"prof", SIGPROF},
      {"vtalrm", SIGVTALRM},
      {"alrm", SIGALRM},
      {"usr1", SIGUSR1},
      {"usr2", SIGUSR2},
      {"urg", SIGURG},
      {"pwr", SIGPWR},
      {"io", SIGIO},
  });
  for (const auto& [name, number] : kSignals) {
    if (name == lower_case_name || std::to_string(number) == lower_case_name) return number;
  }
  return 0;
}

bool kernel_trusts_counter() {
  const base::File file(::open("/sys/devices/system/clocksource/clocksource0/current_clocksource",
                               O_RDONLY | O_CLOEXEC));
  std::array<char, 32> name{};
  return file && ::read(file.descriptor(), name.data(), name.size() - 1) > 0 &&
         name.data() == std::string(kCounterClockSource) + '\n';
}

void fence_all_threads() noexcept {
  if (::syscall(__NR_membarrier, MEMBARRIER_CMD_REGISTER_PRIVATE_EXPEDITED, 0, 0) == 0 &&
      ::syscall(__NR_membarrier, MEMBARRIER_CMD_PRIVATE_EXPEDITED, 0, 0) == 0) {
    return;
  }
  // A sandbox may forbid membarrier. Waiting has the same effect, since no processor delays a store
  // for anywhere near this long.
  std::this_thread::sleep_for(std::chrono::milliseconds(10));
}

void wait_on(std::atomic<std::uint32_t>& word, std::uint32_t value, std::int64_t nanos) noexcept {
  const timespec timeout = timespec_of(nanos);
  ::syscall(SYS_futex, &word, FUTEX_WAIT_PRIVATE, value, nanos < 0 ? nullptr : &timeout);
}

void wake_waiter(std::atomic<std::uint32_t>& word) noexcept {
  const int saved = errno;
  ::syscall(SYS_futex, &word, FUTEX_WAKE_PRIVATE, 1);
  errno = saved;
}

}  // namespace jfr::detail::os

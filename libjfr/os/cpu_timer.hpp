// Clocks and timers on the CPU time of one thread, and the signals that sample it.
// cpu_timer_linux.cpp implements them for Linux.
//
// None of these signals can kill a program that the host starts with exec: the kernel discards a
// pending timer signal then, and a perf event raises one only while the thread is in user mode.
#pragma once

#include <csignal>
#include <cstdint>
#include <ctime>
#include <optional>

namespace jfr::detail::os {

enum class CpuTimerKind : std::uint8_t { automatic, perf, posix };

/// The CPU time that a thread of this process has used; nothing if it has ended. Signal-safe.
std::optional<std::int64_t> cpu_nanos_of(std::int32_t thread_id) noexcept;
/// The CPU time that the calling thread has used. Signal-safe.
std::int64_t thread_cpu_nanos() noexcept;
std::int64_t process_cpu_nanos() noexcept;
/// Grows by a tick whenever the kernel's tick finds that thread in the kernel. Signal-safe.
std::int64_t kernel_ticks_of(std::int32_t thread_id) noexcept;
/// How often the calling thread has given up its processor to wait. Signal-safe.
std::int64_t times_thread_has_slept() noexcept;
/// The nanoseconds between the kernel's ticks, at which alone it checks a TickTimer.
std::int64_t tick_nanos() noexcept;

enum class SignalCause : std::uint8_t { tick_timer, perf_timer, other };
/// Signal-safe.
SignalCause cause_of(const siginfo_t& signal) noexcept;
/// Sends a signal with the cause `other` to one thread of this process.
void interrupt_thread(std::int32_t thread_id, int signal) noexcept;

/// A POSIX timer on a thread's CPU clock. It counts time in the kernel too, and its signal then
/// arrives as the thread returns to user mode.
class TickTimer {
 public:
  TickTimer() = default;
  TickTimer(const TickTimer&) = delete;
  TickTimer& operator=(const TickTimer&) = delete;
  TickTimer(TickTimer&&) = delete;
  TickTimer& operator=(TickTimer&&) = delete;
  ~TickTimer() { stop(); }

  /// It expires after `first` and then after each `period`. If it returns false, errno is set.
  bool start(std::int32_t thread_id, std::int64_t first, std::int64_t period, int signal) noexcept;
  void stop() noexcept;

 private:
  std::optional<timer_t> timer_;
};

/// A perf event on a thread's CPU clock. It keeps periods shorter than a tick, but stays silent
/// when a period ends in the kernel. It holds one page of memory, and no file descriptor.
class PerfTimer {
 public:
  enum class Outcome : std::uint8_t { started, forbidden, out_of_resources };

  PerfTimer() = default;
  PerfTimer(const PerfTimer&) = delete;
  PerfTimer& operator=(const PerfTimer&) = delete;
  PerfTimer(PerfTimer&&) = delete;
  PerfTimer& operator=(PerfTimer&&) = delete;
  ~PerfTimer() { stop(); }

  /// Unless it has started, errno is set.
  Outcome start(std::int32_t thread_id, std::int64_t period, int signal) noexcept;
  /// Signal-safe.
  void stop() noexcept;
  bool is_running() const noexcept { return page_ != nullptr; }

 private:
  void* page_ = nullptr;
};

}  // namespace jfr::detail::os

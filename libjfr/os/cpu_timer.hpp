// Timers on the CPU time of one thread. cpu_timer_linux.cpp implements them for Linux.
#pragma once

#include <csignal>
#include <cstdint>
#include <ctime>
#include <optional>

#include <jfr/result.hpp>

#include "os/process.hpp"

namespace jfr::detail::os {

enum class CpuTimerKind : std::uint8_t { automatic, perf, posix };

/// Sends one thread a signal each time that it has used a period of CPU time.
class CpuTimer {
 public:
  CpuTimer() = default;
  CpuTimer(const CpuTimer&) = delete;
  CpuTimer& operator=(const CpuTimer&) = delete;
  CpuTimer(CpuTimer&&) = delete;
  CpuTimer& operator=(CpuTimer&&) = delete;
  ~CpuTimer() { stop(); }

  /// Starts the timer. If the thread has already ended, it does nothing and succeeds.
  Status start(std::int32_t thread_id, std::int64_t period, int signal, CpuTimerKind kind);
  void stop() noexcept;

  /// How many periods a signal stands for; 0 if it is not from a timer. Signal-safe.
  static std::int64_t periods_of(const siginfo_t& signal) noexcept;
  /// Whether a signal was sent by interrupt_thread(). Signal-safe.
  static bool is_interruption(const siginfo_t& signal) noexcept;

 private:
  bool start_perf(std::int32_t thread_id, std::int64_t period, int signal);
  bool start_posix(std::int32_t thread_id, std::int64_t period, int signal);

  ParentOnlyFile perf_event_;
  std::optional<timer_t> timer_;
};

}  // namespace jfr::detail::os

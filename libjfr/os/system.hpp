// What the recorder needs from the operating system beyond POSIX. system_linux.cpp implements it
// for Linux.
#pragma once

#include <atomic>
#include <cstdint>
#include <string>

#include "base/internal_api.hpp"

namespace jfr::detail::os {

/// Signal-safe.
JFR_INTERNAL_API std::int32_t current_thread_id() noexcept;
std::string current_thread_name();
JFR_INTERNAL_API void name_current_thread(const char* name) noexcept;
/// Lets the calling thread receive the signal, or blocks it.
void accept_signal(int signal, bool accepted) noexcept;
/// Sends a signal to one thread of this process.
void interrupt_thread(std::int32_t thread_id, int signal) noexcept;
/// Returns a signal that other profilers and JVMs do not use. It is not a real-time signal, so
/// several pending ones merge into one.
JFR_INTERNAL_API int default_sample_signal() noexcept;
/// Returns the number of a signal such as "prof", or 0 if that signal is not suitable for sampling.
int signal_named(std::string_view lower_case_name);

/// Whether the kernel keeps its own time by the counter that read_counter() reads.
bool kernel_trusts_counter();

/// Runs a full memory fence on every thread of the process, so that an emit needs no fence of its
/// own.
void fence_all_threads() noexcept;

/// Sleeps while `word` is `value`, for up to `nanos` if that is not negative. It may return early.
JFR_INTERNAL_API void wait_on(std::atomic<std::uint32_t>& word, std::uint32_t value,
                              std::int64_t nanos) noexcept;
/// Wakes a thread that is in wait_on(). It is signal-safe and preserves errno.
JFR_INTERNAL_API void wake_waiter(std::atomic<std::uint32_t>& word) noexcept;

}  // namespace jfr::detail::os

// What the recorder needs from the operating system beyond POSIX. system_linux.cpp implements it
// for Linux.
#pragma once

#include <atomic>
#include <cstdint>
#include <span>
#include <string>

#include "base/internal_api.hpp"

namespace jfr::detail::os {

/// Signal-safe.
JFR_INTERNAL_API std::int32_t current_thread_id() noexcept;
std::string current_thread_name();
JFR_INTERNAL_API void name_current_thread(const char* name) noexcept;
/// Whether a thread of this process has that id.
bool thread_exists(std::int32_t thread_id) noexcept;
/// Whether the calling thread is under a filter that may kill it for an unusual system call.
/// Signal-safe.
bool has_seccomp_filter() noexcept;
/// Returns a signal that other profilers and JVMs do not use. It is not a real-time signal, so
/// several pending ones merge into one.
JFR_INTERNAL_API int default_sample_signal() noexcept;
/// The signals to sample with if the default has a handler, the least used first.
std::span<const int> spare_sample_signals() noexcept;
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

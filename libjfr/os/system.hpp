// What the runtime needs of the system beyond POSIX. system_linux.cpp has it for Linux.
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
/// Sends a signal to one thread of this process.
void interrupt_thread(std::int32_t thread_id, int signal) noexcept;
/// A signal that profilers and JVMs leave alone, and of which several that are pending become one.
JFR_INTERNAL_API int default_sample_signal() noexcept;
/// The number of a signal, such as "prof"; 0 if it is not one to sample with.
int signal_named(std::string_view lower_case_name);

/// Whether the kernel keeps its own time by the counter that read_counter() reads.
bool kernel_trusts_counter();

/// A full memory fence on every thread, which spares the threads one of their own in each emit.
void fence_all_threads() noexcept;

/// Sleeps while `word` is `value`, for up to `nanos` if that is not negative. It may return early.
JFR_INTERNAL_API void wait_on(std::atomic<std::uint32_t>& word, std::uint32_t value,
                              std::int64_t nanos) noexcept;
/// Signal-safe, and keeps errno.
JFR_INTERNAL_API void wake_waiter(std::atomic<std::uint32_t>& word) noexcept;

}  // namespace jfr::detail::os

// Reads the processor's time counter, and names the kernel's clock source for it.
#pragma once

#include <cstdint>
#include <string_view>

namespace jfr::detail::os {

#if defined(__x86_64__)
inline constexpr std::string_view kCounterClockSource = "tsc";
inline std::uint64_t read_counter() noexcept { return __builtin_ia32_rdtsc(); }
#elif defined(__aarch64__)
inline constexpr std::string_view kCounterClockSource = "arch_sys_counter";
inline std::uint64_t read_counter() noexcept {
  std::uint64_t value = 0;
  asm volatile("mrs %0, cntvct_el0" : "=r"(value));
  return value;
}
#else
inline constexpr std::string_view kCounterClockSource = "none";
inline std::uint64_t read_counter() noexcept { return 0; }
#endif

}  // namespace jfr::detail::os

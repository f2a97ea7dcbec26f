// The registers that walkers need of a signal's context. All of it is signal-safe.
#pragma once

#include <ucontext.h>

#include <csignal>
#include <cstddef>
#include <cstdint>

namespace jfr::detail::os {

struct Registers {
  std::uintptr_t pc = 0;
  std::uintptr_t sp = 0;
  std::uintptr_t fp = 0;
  std::uintptr_t link = 0;  ///< Where a call leaves its return address, if not on the stack.
};

#if defined(__x86_64__)

inline constexpr bool kHasLinkRegister = false;
/// How far below the stack pointer a function may keep data.
inline constexpr std::uintptr_t kRedZone = 128;

// The numbers that unwind tables use for registers.
inline constexpr std::uint64_t kDwarfFramePointer = 6;
inline constexpr std::uint64_t kDwarfStackPointer = 7;
inline constexpr std::uint64_t kDwarfReturnAddress = 16;
inline constexpr std::uint64_t kDwarfProgramCounter = 16;

/// How far above the stack pointer the ucontext_t is when a signal handler has returned.
inline constexpr std::uintptr_t kContextInSignalFrame = 0;
inline constexpr Registers kOffsetsInContext = {
    .pc = offsetof(ucontext_t, uc_mcontext.gregs[REG_RIP]),
    .sp = offsetof(ucontext_t, uc_mcontext.gregs[REG_RSP]),
    .fp = offsetof(ucontext_t, uc_mcontext.gregs[REG_RBP])};

/// Those of the calling function, as if it were interrupted here. They are good until it returns.
[[gnu::always_inline]] inline Registers current_registers() noexcept {
  Registers now;
  asm volatile("mov %%rbp, %2; mov %%rsp, %1; lea 0(%%rip), %0; nop"
               : "=a"(now.pc), "=c"(now.sp), "=d"(now.fp));
  return now;
}

inline Registers registers_of(const void* ucontext) noexcept {
  const greg_t* const saved = static_cast<const ucontext_t*>(ucontext)->uc_mcontext.gregs;
  return {.pc = static_cast<std::uintptr_t>(saved[REG_RIP]),
          .sp = static_cast<std::uintptr_t>(saved[REG_RSP]),
          .fp = static_cast<std::uintptr_t>(saved[REG_RBP])};
}

inline void set_registers(ucontext_t& context, const Registers& registers) noexcept {
  context.uc_mcontext.gregs[REG_RIP] = static_cast<greg_t>(registers.pc);
  context.uc_mcontext.gregs[REG_RSP] = static_cast<greg_t>(registers.sp);
  context.uc_mcontext.gregs[REG_RBP] = static_cast<greg_t>(registers.fp);
}

inline std::uintptr_t code_address(std::uintptr_t return_address) noexcept {
  return return_address;
}

#elif defined(__aarch64__)

inline constexpr bool kHasLinkRegister = true;
inline constexpr std::uintptr_t kRedZone = 0;

inline constexpr std::uint64_t kDwarfFramePointer = 29;
inline constexpr std::uint64_t kDwarfReturnAddress = 30;
inline constexpr std::uint64_t kDwarfStackPointer = 31;
inline constexpr std::uint64_t kDwarfProgramCounter = 32;

inline constexpr std::uintptr_t kContextInSignalFrame = sizeof(siginfo_t);
inline constexpr Registers kOffsetsInContext = {.pc = offsetof(ucontext_t, uc_mcontext.pc),
                                                .sp = offsetof(ucontext_t, uc_mcontext.sp),
                                                .fp = offsetof(ucontext_t, uc_mcontext.regs[29]),
                                                .link = offsetof(ucontext_t, uc_mcontext.regs[30])};

[[gnu::always_inline]] inline Registers current_registers() noexcept {
  Registers now;
  asm volatile("mov %3, x30; mov %2, x29; mov %1, sp; adr %0, ."
               : "=r"(now.pc), "=r"(now.sp), "=r"(now.fp), "=r"(now.link));
  return now;
}

inline Registers registers_of(const void* ucontext) noexcept {
  const mcontext_t& saved = static_cast<const ucontext_t*>(ucontext)->uc_mcontext;
  return {.pc = saved.pc, .sp = saved.sp, .fp = saved.regs[29], .link = saved.regs[30]};
}

inline void set_registers(ucontext_t& context, const Registers& registers) noexcept {
  context.uc_mcontext.pc = registers.pc;
  context.uc_mcontext.sp = registers.sp;
  context.uc_mcontext.regs[29] = registers.fp;
  context.uc_mcontext.regs[30] = registers.link;
}

/// Without the signature that pointer authentication puts in the top bits.
inline std::uintptr_t code_address(std::uintptr_t return_address) noexcept {
  return return_address & ((std::uintptr_t{1} << 48) - 1);
}

#else
#error "The walkers know x86-64 and aarch64"
#endif

}  // namespace jfr::detail::os

// The registers that walkers need of a signal's context. All of it is signal-safe.
#pragma once

#include <ucontext.h>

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

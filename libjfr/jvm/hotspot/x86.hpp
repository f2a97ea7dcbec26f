// The few x86-64 registers and instructions that the walker has to recognise. All is signal-safe.
#pragma once

#include <ucontext.h>

#include <array>
#include <cstdint>
#include <optional>

#include "jvm/hotspot/vm_structs.hpp"

namespace jfr::detail::hotspot {

/// Registers, by the numbers that instructions use for them.
inline constexpr std::uint8_t kRax = 0;
inline constexpr std::uint8_t kRcx = 1;
inline constexpr std::uint8_t kRdx = 2;
inline constexpr std::uint8_t kRbx = 3;
inline constexpr std::uint8_t kRsp = 4;
inline constexpr std::uint8_t kRbp = 5;
inline constexpr std::uint8_t kRdi = 7;
inline constexpr std::uint8_t kR13 = 13;

/// Instructions of one byte.
inline constexpr std::uint8_t kPushRax = 0x50;
inline constexpr std::uint8_t kPushRbx = 0x53;
inline constexpr std::uint8_t kPushRbp = 0x55;
inline constexpr std::uint8_t kPopRax = 0x58;
inline constexpr std::uint8_t kPopRcx = 0x59;
inline constexpr std::uint8_t kPopRdx = 0x5A;
inline constexpr std::uint8_t kPopRbp = 0x5D;
inline constexpr std::uint8_t kReturn = 0xC3;
inline constexpr std::uint8_t kLeave = 0xC9;
inline constexpr std::uint8_t kCall = 0xE8;
inline constexpr std::uint8_t kLongJump = 0xE9;
inline constexpr std::uint8_t kShortJump = 0xEB;
/// The two bytes of `jmp rcx`, in little-endian order.
inline constexpr std::uint16_t kJumpToRcx = 0xE1FF;

/// The value of a register in a signal's context, or 0 if there is no context.
inline Address register_in([[maybe_unused]] const void* ucontext,
                           [[maybe_unused]] std::uint8_t number) noexcept {
#if defined(__x86_64__)
  constexpr std::array kPlaces = {REG_RAX, REG_RCX, REG_RDX, REG_RBX, REG_RSP, REG_RBP,
                                  REG_RSI, REG_RDI, REG_R8,  REG_R9,  REG_R10, REG_R11,
                                  REG_R12, REG_R13, REG_R14, REG_R15};
  if (ucontext != nullptr) {
    return static_cast<Address>(
        static_cast<const ucontext_t*>(ucontext)->uc_mcontext.gregs[kPlaces[number % 16]]);
  }
#endif
  return 0;
}

/// Nothing if the instruction before `return_address` is no call. Otherwise its target, or 0 if
/// that is computed at run time.
inline std::optional<Address> call_before(unwind::Memory& memory, Address return_address) noexcept {
  std::array<std::uint8_t, 13> code{};
  if (!memory.copy(code.data(), return_address - code.size(), code.size())) return std::nullopt;
  const auto back = [&](std::size_t distance) { return code[code.size() - distance]; };
  // mov r10, TARGET; call r10
  if (back(13) == 0x49 && back(12) == 0xBA && back(3) == 0x41 && back(2) == 0xFF && back(1) == 0xD2)
    return memory.word(return_address - 11);
  if (back(5) == kCall)
    return return_address + static_cast<Address>(memory.read<std::int32_t>(return_address - 4));
  // Through a register or through memory, with operands of these lengths.
  for (const std::size_t length : {2U, 3U, 4U, 6U, 7U}) {
    if (back(length) == 0xFF && (back(length - 1) & 0x38) == 0x10) return 0;
  }
  return std::nullopt;
}

/// The end of the first `sub rsp, amount` that lies within [begin, end), or 0.
inline Address after_stack_allocation(unwind::Memory& memory, Address begin, Address end,
                                      Address amount) noexcept {
  for (Address at = begin; at + 4 <= end; ++at) {
    const auto start = memory.read<std::uint32_t>(at);
    if ((start & 0xFFFFFF) == 0xEC8348 && start >> 24 == amount) return at + 4;
    if ((start & 0xFFFFFF) == 0xEC8148 && at + 7 <= end &&
        memory.read<std::uint32_t>(at + 3) == amount)
      return at + 7;
  }
  return 0;
}

/// Whether an `add rsp, amount; pop rbp` starts within [begin, end).
inline bool has_epilogue(unwind::Memory& memory, Address begin, Address end,
                         Address amount) noexcept {
  for (Address at = begin; at < end; ++at) {
    const Address code = memory.word(at);
    if ((code & 0xFF'FFFF'FFFF) == (Address{kPopRbp} << 32 | amount << 24 | 0xC48348) ||
        code == (Address{kPopRbp} << 56 | amount << 24 | 0xC48148))
      return true;
  }
  return false;
}

/// How many more words the instructions at `pc` pop than they push. The count goes over direct
/// calls, and ends at any other instruction. It also ends at rbp, which is part of the frame.
inline Address words_to_be_popped(unwind::Memory& memory, Address pc) noexcept {
  constexpr std::uint8_t kHighRegisterPrefix = 0x41;
  constexpr Address kLongestSequence = 64;
  Address pushes = 0;
  Address pops = 0;
  for (Address at = pc; at < pc + kLongestSequence; ++at) {
    auto opcode = memory.read<std::uint8_t>(at);
    if (opcode == kPushRbp || opcode == kPopRbp) break;
    if (opcode == kHighRegisterPrefix) opcode = memory.read<std::uint8_t>(++at);
    if (opcode == kCall)
      at += sizeof(std::int32_t);
    else if ((opcode & ~7) == kPushRax && pops == 0)
      ++pushes;
    else if ((opcode & ~7) == kPopRax)
      ++pops;
    else
      break;
  }
  return pops > pushes ? pops - pushes : 0;
}

/// Whether the instruction at `pc` is a `mov` of a whole register to or from `[rsp + …]`.
inline bool saves_or_restores_register(unwind::Memory& memory, Address pc) noexcept {
  return (memory.read<std::uint32_t>(pc) & 0xFF87'FDFB) == 0x2404'8948;
}

/// Whether a `jmp` may start within [begin, end). A long one must lead to within `reach` bytes, but
/// an operand can still be taken for a short one.
inline bool may_have_jump(unwind::Memory& memory, Address begin, Address end,
                          Address reach) noexcept {
  for (Address at = begin; at < end; ++at) {
    const auto opcode = memory.read<std::uint8_t>(at);
    if (opcode == kShortJump) return true;
    if (opcode == kLongJump &&
        static_cast<Address>(memory.read<std::int32_t>(at + 1)) + reach < 2 * reach)
      return true;
  }
  return false;
}

}  // namespace jfr::detail::hotspot

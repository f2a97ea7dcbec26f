#include "unwind/instructions.hpp"

#include <array>

namespace jfr::detail::unwind {
namespace {

/// The frame pointer points at the caller's frame pointer, and the return address follows that.
constexpr FrameRule kFrameRecordRule = {.cfa_offset = 16,
                                        .fp_offset = -16,
                                        .return_offset = -8,
                                        .cfa = FrameRule::Cfa::from_fp,
                                        .fp = FrameRule::Saved::at_cfa,
                                        .return_address = FrameRule::Saved::at_cfa};

/// Zero if it cannot be read.
template <class T>
T code_at(Memory& memory, std::uintptr_t address) noexcept {
  T code = 0;
  memory.try_copy(&code, address, sizeof code);
  return code;
}

}  // namespace

#if defined(__x86_64__)

bool is_signal_return(Memory& memory, std::uintptr_t pc) noexcept {
  // mov $15, %rax; syscall
  return code_at<std::uint64_t>(memory, pc) == 0x0f0000000fc0c748 &&
         code_at<std::uint8_t>(memory, pc + 8) == 0x05;
}

FrameRule frame_pointer_rule(Memory& memory, std::uintptr_t pc, bool interrupted) noexcept {
  if (!interrupted) return kFrameRecordRule;
  constexpr std::uint32_t kEndBranch = 0xfa1e0ff3;
  constexpr std::uint32_t kPushFp = 0x55;
  constexpr std::uint32_t kMoveSpToFp = 0xe58948;
  constexpr std::uint32_t kReturn = 0xc3;
  constexpr std::uint32_t kJumpThroughTable = 0x25ff;
  const auto code = code_at<std::uint32_t>(memory, pc);
  FrameRule rule = kFrameRecordRule;
  if ((code & 0xffffff) == kMoveSpToFp) {
    rule.cfa = FrameRule::Cfa::from_sp;
  } else if (code == kEndBranch || (code & 0xff) == kPushFp || (code & 0xff) == kReturn ||
             (code & 0xffff) == kJumpThroughTable) {
    rule.cfa = FrameRule::Cfa::from_sp;
    rule.cfa_offset = 8;
    rule.fp = FrameRule::Saved::unchanged;
  }
  return rule;
}

#else

bool is_signal_return(Memory& memory, std::uintptr_t pc) noexcept {
  return code_at<std::uint64_t>(memory, pc) == 0xd4000001d2801168;  // mov x8, #139; svc #0
}

FrameRule frame_pointer_rule(Memory& memory, std::uintptr_t pc, bool interrupted) noexcept {
  if (!interrupted) return kFrameRecordRule;
  struct Pattern {
    std::uint32_t mask;
    std::uint32_t bits;
  };
  static constexpr std::array<Pattern, 6> kFrameless = {{
      {0xffc07fff, 0xa9807bfd},  // stp x29, x30, [sp, #-N]!
      {0xffffffff, 0xd65f03c0},  // ret
      {0x9f00001f, 0x90000010},  // adrp x16, PAGE: this and the next three make a linker's stub
      {0xffc003ff, 0xf9400211},  // ldr x17, [x16, #N]
      {0xffc003ff, 0x91000210},  // add x16, x16, #N
      {0xffffffff, 0xd61f0220},  // br x17
  }};
  const auto code = code_at<std::uint32_t>(memory, pc);
  for (const Pattern& pattern : kFrameless) {
    if ((code & pattern.mask) == pattern.bits) return {.cfa = FrameRule::Cfa::from_sp};
  }
  return kFrameRecordRule;
}

#endif

}  // namespace jfr::detail::unwind

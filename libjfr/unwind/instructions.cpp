#include "unwind/instructions.hpp"

#include <array>

namespace jfr::detail::unwind {
namespace {

/// The frame pointer points at the caller's frame pointer, and the return address follows that.
constexpr FrameRule kFrameRecordRule = {.cfa_offset = 16,
                                        .fp_offset = -16,
                                        .return_offset = -8,
                                        .cfa = FrameRule::Cfa::frame_record,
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

constexpr std::uint32_t kEndBranch = 0xfa1e0ff3;
constexpr std::uint32_t kJumpThroughTable = 0x25ff;

bool is_signal_return(Memory& memory, std::uintptr_t pc) noexcept {
  // mov $15, %rax; syscall
  return code_at<std::uint64_t>(memory, pc) == 0x0f0000000fc0c748 &&
         code_at<std::uint8_t>(memory, pc + 8) == 0x05;
}

FrameRule frame_pointer_rule(Memory& memory, std::uintptr_t pc, bool interrupted) noexcept {
  if (!interrupted) return kFrameRecordRule;
  constexpr std::uint32_t kPushFp = 0x55;
  constexpr std::uint32_t kMoveSpToFp = 0xe58948;
  constexpr std::uint32_t kReturn = 0xc3;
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

// A stub is a jump through its slot, perhaps after an endbr64 or a prefix. One that binds lazily
// goes on with a push and a jump, and has 16 bytes. The others have 8 or 16.
std::uintptr_t slot_of_linker_stub(Memory& memory, std::uintptr_t pc) noexcept {
  constexpr std::uint8_t kBoundsPrefix = 0xf2;
  constexpr std::uint8_t kPushNumber = 0x68;
  for (const std::uintptr_t stub : {pc / 8 * 8, pc / 16 * 16}) {
    std::uintptr_t jump = stub;
    if (code_at<std::uint32_t>(memory, jump) == kEndBranch) jump += 4;
    if (code_at<std::uint8_t>(memory, jump) == kBoundsPrefix) ++jump;
    const std::uintptr_t next = jump + 6;
    if (code_at<std::uint16_t>(memory, jump) == kJumpThroughTable &&
        (pc < next || code_at<std::uint8_t>(memory, next) == kPushNumber)) {
      return next + static_cast<std::uintptr_t>(code_at<std::int32_t>(memory, jump + 2));
    }
  }
  return 0;
}

#else

struct InstructionPattern {
  std::uint32_t mask;
  std::uint32_t bits;
  bool matches(std::uint32_t code) const noexcept { return (code & mask) == bits; }
};

constexpr InstructionPattern kStubPage = {0x9f00001f, 0x90000010};  // adrp x16, PAGE
constexpr InstructionPattern kStubLoad = {0xffc003ff, 0xf9400211};  // ldr x17, [x16, #N]

bool is_signal_return(Memory& memory, std::uintptr_t pc) noexcept {
  return code_at<std::uint64_t>(memory, pc) == 0xd4000001d2801168;  // mov x8, #139; svc #0
}

FrameRule frame_pointer_rule(Memory& memory, std::uintptr_t pc, bool interrupted) noexcept {
  if (!interrupted) return kFrameRecordRule;
  static constexpr std::array<InstructionPattern, 6> kFrameless = {{
      {0xffc07fff, 0xa9807bfd},  // stp x29, x30, [sp, #-N]!
      {0xffffffff, 0xd65f03c0},  // ret
      kStubPage,                 // this and the next three make a linker's stub
      kStubLoad,
      {0xffc003ff, 0x91000210},  // add x16, x16, #N
      {0xffffffff, 0xd61f0220},  // br x17
  }};
  const auto code = code_at<std::uint32_t>(memory, pc);
  for (const InstructionPattern& pattern : kFrameless) {
    if (pattern.matches(code)) return {.cfa = FrameRule::Cfa::from_sp};
  }
  return kFrameRecordRule;
}

std::uintptr_t slot_of_linker_stub(Memory& memory, std::uintptr_t pc) noexcept {
  for (std::uintptr_t back = 0; back < 16; back += 4) {
    const std::uintptr_t stub = pc / 4 * 4 - back;
    const auto page = code_at<std::uint32_t>(memory, stub);
    const auto load = code_at<std::uint32_t>(memory, stub + 4);
    if (!kStubPage.matches(page) || !kStubLoad.matches(load)) continue;
    // The distance in pages is a signed number of 21 bits, in two fields.
    const std::uint32_t bits = (((page >> 5) & 0x7ffff) << 2) | ((page >> 29) & 3);
    const auto pages = static_cast<std::uintptr_t>(static_cast<std::int32_t>(bits << 11) >> 11);
    return (stub / 4096 + pages) * 4096 + std::uintptr_t{(load >> 10) & 0xfff} * 8;
  }
  return 0;
}

#endif

}  // namespace jfr::detail::unwind

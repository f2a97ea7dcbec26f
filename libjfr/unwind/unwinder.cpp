#include "unwind/unwinder.hpp"

#include "unwind/instructions.hpp"

namespace jfr::detail::unwind {
namespace {

std::uintptr_t offset_from(std::uintptr_t base, std::int32_t offset) noexcept {
  return base + static_cast<std::uintptr_t>(offset);
}

Step leave_signal_frame(Memory& memory, NativeFrame& frame) noexcept {
  if (frame.sp_is_lower_bound) return Step::failed;
  const std::uintptr_t context = frame.registers.sp + os::kContextInSignalFrame;
  const os::Registers saved = {
      .pc = memory.word(context + os::kOffsetsInContext.pc),
      .sp = memory.word(context + os::kOffsetsInContext.sp),
      .fp = memory.word(context + os::kOffsetsInContext.fp),
      .link = os::kHasLinkRegister ? memory.word(context + os::kOffsetsInContext.link) : 0};
  if (saved.pc == 0 || saved.sp == 0) return Step::failed;
  frame = {.registers = saved, .interrupted = true};
  return Step::caller;
}

/// Whether the function has saved its caller's frame pointer and the return address side by side.
bool has_frame_record(const FrameRule& rule) noexcept {
  return rule.fp == FrameRule::Saved::at_cfa && rule.return_address == FrameRule::Saved::at_cfa &&
         std::int64_t{rule.return_offset} - rule.fp_offset == sizeof(std::uintptr_t);
}

// It gives 0 if the CFA cannot be found.
std::uintptr_t cfa_of(const FrameRule& rule, Memory& memory, const NativeFrame& frame) noexcept {
  const os::Registers& at = frame.registers;
  switch (rule.cfa) {
    case FrameRule::Cfa::from_sp:
      if (!frame.sp_is_lower_bound) return offset_from(at.sp, rule.cfa_offset);
      return has_frame_record(rule) ? at.fp - offset_from(0, rule.fp_offset) : 0;
    case FrameRule::Cfa::from_fp:
    case FrameRule::Cfa::frame_record:
      return offset_from(at.fp, rule.cfa_offset);
    case FrameRule::Cfa::stored_at_sp:
      return memory.word(offset_from(at.sp, rule.cfa_offset)) + rule.cfa_addend;
    case FrameRule::Cfa::stored_at_fp:
      return memory.word(offset_from(at.fp, rule.cfa_offset)) + rule.cfa_addend;
    default:
      return 0;
  }
}

Step apply_rule(const FrameRule& rule, Memory& memory, NativeFrame& frame) noexcept {
  if (rule.cfa == FrameRule::Cfa::signal_frame) return leave_signal_frame(memory, frame);
  if (rule.return_address == FrameRule::Saved::undefined) return Step::root;
  const os::Registers& at = frame.registers;
  const std::uintptr_t cfa = cfa_of(rule, memory, frame);
  // Only a function whose return address is still in the link register can do without a frame.
  const bool is_frameless = rule.return_address == FrameRule::Saved::unchanged;
  if (cfa < at.sp || (cfa == at.sp && !is_frameless) || cfa % sizeof cfa != 0) return Step::failed;

  const auto restored = [&](FrameRule::Saved how, std::int32_t offset, std::uintptr_t now) {
    if (how == FrameRule::Saved::at_cfa) return memory.word(offset_from(cfa, offset));
    if (how == FrameRule::Saved::at_fp) return memory.word(offset_from(at.fp, offset));
    return how == FrameRule::Saved::unchanged ? now : 0;
  };
  const std::uintptr_t pc =
      os::code_address(restored(rule.return_address, rule.return_offset, at.link));
  if (pc == 0) return Step::failed;
  frame = {.registers = {.pc = pc, .sp = cfa, .fp = restored(rule.fp, rule.fp_offset, at.fp)},
           .sp_is_lower_bound = os::kHasLinkRegister && rule.cfa == FrameRule::Cfa::frame_record};
  return Step::caller;
}

// It is kept out of line so that a step with a cached rule needs little stack.
[[gnu::noinline]] bool work_out_rule(const Libraries& libraries, Memory& memory,
                                     const NativeFrame& frame, std::uint64_t key,
                                     FrameRule& rule) noexcept {
  FdeIndex index;
  const bool in_library = libraries.find(frame.code_address(), index);
  const Lookup lookup =
      in_library ? find_rule(memory, index, frame.code_address(), rule) : Lookup::not_covered;
  if (lookup == Lookup::unreadable) return false;
  if (lookup == Lookup::not_covered) {
    // An emulator keeps the return from signal handlers outside any library.
    if (is_signal_return(memory, frame.registers.pc))
      rule = {.cfa = FrameRule::Cfa::signal_frame};
    else if (in_library)
      rule = frame_pointer_rule(memory, frame.registers.pc, frame.interrupted);
    else
      return false;
  }
  if (in_library) libraries.rules().store(key, rule);
  return true;
}

bool rule_of(const Libraries& libraries, Memory& memory, const NativeFrame& frame,
             FrameRule& rule) noexcept {
  const std::uint64_t key = libraries.rules().key_of(frame.registers.pc, frame.interrupted);
  return libraries.rules().find(key, rule) || work_out_rule(libraries, memory, frame, key, rule);
}

}  // namespace

Step unwind_frame(const Libraries& libraries, Memory& memory, NativeFrame& frame) noexcept {
  FrameRule rule;
  return rule_of(libraries, memory, frame, rule) ? apply_rule(rule, memory, frame) : Step::failed;
}

Step unwind_by_frame_pointer(Memory& memory, NativeFrame& frame) noexcept {
  return apply_rule(frame_pointer_rule(memory, frame.registers.pc, frame.interrupted), memory,
                    frame);
}

bool keeps_frame_pointer(const Libraries& libraries, Memory& memory,
                         const NativeFrame& frame) noexcept {
  FrameRule rule;
  if (!rule_of(libraries, memory, frame, rule)) return false;
  const FrameRule guess = frame_pointer_rule(memory, frame.registers.pc, frame.interrupted);
  if (guess.cfa == FrameRule::Cfa::frame_record) {
    // On aarch64 the tables go by sp even where there is a frame pointer.
    return has_frame_record(rule) && (os::kHasLinkRegister || rule.cfa != FrameRule::Cfa::from_sp);
  }
  return rule.cfa == guess.cfa && rule.cfa_offset == guess.cfa_offset &&
         rule.return_address == guess.return_address && rule.return_offset == guess.return_offset;
}

}  // namespace jfr::detail::unwind

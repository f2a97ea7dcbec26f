// Finds the caller of a frame that may be incomplete. See stack_walk.hpp.
//
// The danger is a wrong caller from which the root is reached all the same: a stale return address
// in unused stack, or a frame pointer that still belongs to an older frame. So the machine code
// decides wherever it can, and a search of the stack also checks what each call goes to.
#include <algorithm>
#include <array>
#include <bit>

#include "jvm/hotspot/stack_walk.hpp"
#include "jvm/hotspot/x86.hpp"

namespace jfr::detail::hotspot {
namespace {

// The stack pointer is a multiple of this at every call from compiled code.
constexpr Address kAlignment = 16;
// Enough for all registers, which some stubs and garbage-collection barriers save.
constexpr Address kLongSearch = 400 * kWord;
// Enough for the few words that other stubs push.
constexpr Address kShortSearch = 6 * kWord;
constexpr Address kSavedRegistersSize = 36 * kWord;
// A call to an interpreted method goes through a few instructions at the end of the caller's code.
constexpr Address kTrampolineSize = 16;
constexpr Address kMaxPrologueSize = 512;
constexpr Address kEpilogueSize = 32;
constexpr Address kMaxCallStubSize = 1024;
constexpr int kMaxNestedTops = 3;
// Few, because the JVM may point a call elsewhere while an earlier callee still runs.
constexpr int kCallsChecked = 3;

}  // namespace

// The registers of the signal's context are those of the innermost frame alone.
Address StackWalk::live_register(const Frame& frame, std::uint8_t number) const noexcept {
  return frame.sp == start_.frame.registers.sp ? register_in(start_.ucontext, number) : 0;
}

// The frame's own entry stays in the result even if no caller is found.
bool StackWalk::walk_from_top(const Frame& frame, bool interrupted) noexcept {
  if (!on_stack(frame.sp) || nested_tops_ == kMaxNestedTops) return false;
  ++nested_tops_;
  bool reached = false;
  if (jvm_.interpreter.contains(frame.pc)) {
    const std::size_t count = state_.count;
    reached = walk_from_interpreter(frame, interrupted);
    if (!reached && state_.count == count) add_stub(frame.pc);
  } else if (const Blob blob = jvm_.code.find(memory_, frame.pc); blob.is_method) {
    // C1 pushes the arguments of a type check's stub, and pops them right after the call.
    const Address sp = frame.sp + words_to_be_popped(memory_, frame.pc) * kWord;
    reached = walk_from_compiled({frame.pc, sp, frame.fp}, blob, interrupted);
  } else if (blob) {
    add_stub(interrupted ? frame.pc : frame.pc - 1);
    reached = (!interrupted && try_unpacked_frames(frame, blob)) || walk_from_stub(frame, blob);
  }
  --nested_tops_;
  return reached;
}

bool StackWalk::walk_from_interpreter(const Frame& frame, bool interrupted) noexcept {
  if (const Interpreter::Gap* const gap = jvm_.interpreter.gap_at(frame.pc))
    return walk_from_gap(frame, *gap);
  if (!on_stack(frame.fp) || frame.fp < frame.sp) return false;
  Frame caller = caller_of_interpreted(frame.fp);
  if (interrupted && frame.sp > frame.fp - bytecode_slot(layout_.jdk)) {
    // The slots are still being pushed. Until then the method is in rbx, and the caller's sp in
    // r13.
    if (frame.sp == frame.fp) caller.sp = live_register(frame, kR13);
    const bool pushed = frame.sp <= frame.fp - kMethodSlot;
    const Address method =
        pushed ? memory_.word(frame.fp - kMethodSlot) : live_register(frame, kRbx);
    if (!add_java(RawFrame::Kind::interpreted, MethodView(layout_, memory_, method), 0))
      return false;
  } else if (!add_interpreted(frame.fp, live_register(frame, kR13))) {
    return false;
  }
  return walk_callers(caller, true);
}

bool StackWalk::walk_from_gap(const Frame& frame, const Interpreter::Gap& gap) noexcept {
  const auto try_return = [&](Address pc, Address sp) { return try_caller({pc, sp, frame.fp}); };
  if (gap.kind == Interpreter::Gap::Kind::entering) {
    // The return address is on the stack, then in rax while the local variables are pushed, and
    // then on the stack again. The gap's last instruction comes after the push of rbp.
    const Address method = live_register(frame, kRbx);
    const Address sp = live_register(frame, kR13);
    const bool found =
        method != 0 && attempt([&] {
          return add_java(RawFrame::Kind::interpreted, MethodView(layout_, memory_, method), 0) &&
                 (try_return(memory_.word(frame.sp + (frame.pc + 1 == gap.end ? kWord : 0)), sp) ||
                  try_return(live_register(frame, kRax), sp));
        });
    // Otherwise it may be an intrinsic, whose code JDK 8 puts in front of an ordinary entry.
    if (found) return true;
  }
  const bool leaving = gap.kind == Interpreter::Gap::Kind::leaving;
  const Address saved_sp = live_register(frame, leaving ? gap.sp_register : kR13);
  if (leaving) {
    const Address pc =
        frame.pc <= gap.pop ? memory_.word(frame.sp) : live_register(frame, gap.return_register);
    if (try_return(pc, saved_sp) || try_return(pc, frame.sp)) return true;
  }
  // An exception that leaves a frame is pushed before the return address.
  for (Address slot = frame.sp; slot < frame.sp + kShortSearch; slot += kWord) {
    const Address pc = memory_.word(slot);
    if (try_return(pc, saved_sp) || try_return(pc, slot + (leaving ? 2 : 1) * kWord)) return true;
  }
  return !leaving && walk_from_intrinsic(frame, saved_sp);
}

bool StackWalk::walk_from_intrinsic(const Frame& frame, Address saved_sp) noexcept {
  // An intrinsic ends by popping the return address into a register.
  for (const std::uint8_t number : {kRax, kRdi}) {
    if (try_caller({live_register(frame, number), saved_sp, frame.fp})) return true;
  }
  // JDK 8's trigonometric intrinsics save all registers. Compiled code has its own, so only the
  // interpreter calls them.
  for (Address slot = frame.sp; slot < frame.sp + kLongSearch && slot < frame.fp; slot += kWord) {
    const Address pc = memory_.word(slot);
    if (jvm_.interpreter.contains(pc) && try_caller({pc, slot + kWord, frame.fp})) return true;
  }
  return false;
}

// The compilers describe no epilogue. The next description is of whatever code follows it, such as
// an inlined method that is not running. So the frame is given the place of the description before.
std::optional<std::int32_t> StackWalk::index_if_returning(const Frame& frame,
                                                          const Blob& blob) noexcept {
  const CompiledMethod code(layout_, memory_, blob);
  const CompiledMethod::Description place = code.describe(frame.pc);
  const bool popping =
      frame.sp % kAlignment != 0 || memory_.read<std::uint8_t>(frame.pc) == kPopRbp;
  const Address begin = popping ? frame.pc - kEpilogueSize : frame.pc;
  const Address end = popping ? frame.pc : std::min(place.end, frame.pc + kEpilogueSize);
  if (place.exact || !has_epilogue(memory_, begin, end, blob.frame_size - 2 * kWord))
    return std::nullopt;
  CompiledMethod::Scope scope{.caller = place.previous_scope};
  while (scope.caller != 0 && spend()) scope = code.scope(scope.caller);
  return std::max(scope.bytecode_index, 0);
}

// A prologue is "push rbp; sub rsp, SIZE" or "sub rsp, SIZE; mov [rsp + …], rbp", and an epilogue
// is "add rsp, SIZE; pop rbp". Before the first and after the second, sp is not aligned.
bool StackWalk::walk_from_compiled(const Frame& frame, const Blob& blob,
                                   bool interrupted) noexcept {
  const Frame frameless{memory_.word(frame.sp), frame.sp + kWord, frame.fp};
  const bool aligned = frame.sp % kAlignment == 0;
  if (!aligned && blob.contains(frameless.pc) &&
      frame.pc - call_before(memory_, frameless.pc).value_or(0) < kTrampolineSize &&
      call_before(memory_, frameless.pc) > frameless.pc) {
    return walk_callers(frameless, true);
  }
  const Address code = layout_.code_start.in(memory_, blob.address);
  const Address complete = code + layout_.blob_frame_complete.distance(memory_, blob.address);
  const bool in_prologue = frame.pc < complete && complete - code < kMaxPrologueSize;
  bool allocated = !interrupted || memory_.read<std::uint8_t>(frame.pc) != kPopRbp;
  bool rbp_saved = true;
  if (in_prologue) {
    const Address without_push =
        after_stack_allocation(memory_, code, frame.pc, blob.frame_size - kWord);
    allocated = without_push != 0 ||
                after_stack_allocation(memory_, code, frame.pc, blob.frame_size - 2 * kWord) != 0;
    rbp_saved = without_push != frame.pc;
  }

  const MethodView method(layout_, memory_, CompiledMethod(layout_, memory_, blob).method());
  const std::optional<std::int32_t> returns_from =
      interrupted && !in_prologue ? index_if_returning(frame, blob) : std::nullopt;
  const bool added =
      !in_prologue && !returns_from && attempt([&] { return add_compiled(blob, frame, false); });
  if (!added && !add_java(RawFrame::Kind::compiled, method, returns_from.value_or(0))) return false;

  Frame usual = caller_by_size(frame.sp, allocated ? blob.frame_size : 2 * kWord);
  if (!rbp_saved) usual.fp = frame.fp;
  if (try_caller_of(blob, aligned ? usual : frameless)) return true;

  // If the usual caller is sound but has called another method, a search would only skip it.
  const State before = state_;
  if (aligned && walk_callers(usual, true)) return false;
  state_ = before;

  if (search_above_pushes(frame, blob)) return true;
  if (aligned && try_caller_of(blob, caller_by_frame_pointer(frame.sp))) return true;
  // Whatever the usual caller leads to is better than nothing, and is flagged.
  if (aligned) walk_callers(usual, true);
  return false;
}

// Barriers and intrinsics push registers for a while. A prologue may also be one that the JVM has
// overwritten with a jump, or a second one for on-stack replacement.
bool StackWalk::search_above_pushes(const Frame& frame, const Blob& blob) noexcept {
  for (Address extra = frame.sp % kAlignment; extra <= kLongSearch; extra += kAlignment) {
    const Frame caller = caller_by_size(frame.sp + extra, blob.frame_size);
    if (next_calls_agree(caller) && try_caller_of(blob, caller)) return true;
  }
  return false;
}

bool StackWalk::walk_from_stub(const Frame& frame, const Blob& blob) noexcept {
  if (try_safepoint_poll(frame, blob)) return true;
  // Most stubs that do real work keep a frame pointer.
  const Frame by_pointer =
      frame.fp - frame.sp <= kLongSearch ? caller_by_frame_pointer(frame.fp) : Frame();
  // One that saves or restores the registers has only part of its frame. The call may not lead to
  // it, because it was reached by a jump or has just pointed the call elsewhere.
  const bool partial =
      frame.fp - frame.sp < blob.frame_size && saves_or_restores_register(memory_, frame.pc);
  if ((partial || calls_into(by_pointer.pc, blob)) && try_caller(by_pointer)) return true;
  if (frame.sp % kAlignment != 0) {
    // The JVM's own code calls a few stubs, such as the one that flushes the instruction cache.
    const Frame frameless{memory_.word(frame.sp), frame.sp + kWord, frame.fp};
    if (try_native_caller(frameless)) return true;
    // The stub that rethrows an exception pushes a copy of its return address.
    const bool copy =
        blob.frame_size != 0 && memory_.word(frame.sp) == memory_.word(frame.sp + blob.frame_size);
    if (try_slot(copy ? frame.sp + blob.frame_size : frame.sp, frame.fp)) return true;
  }
  if (blob.frame_size != 0) {
    const Frame by_size = caller_by_size(frame.sp, blob.frame_size);
    if (calls_into(by_size.pc, blob) && try_caller(by_size)) return true;
  }
  for (Address slot = frame.sp; slot < frame.sp + kLongSearch && on_stack(slot); slot += kWord) {
    if (calls_into(memory_.word(slot), blob) && try_slot(slot, frame.fp)) return true;
  }
  return blob.frame_size != 0 ? walk_from_sized_stub(frame, blob) : walk_from_unsized_stub(frame);
}

// A poll in a loop is a read that faults, and the JVM's signal handler sends the thread on to a
// stub. That starts with "push rbx; push rbp; mov rbp, rsp", and the first push only makes room for
// a return address. The address of the poll is in the thread all along.
bool StackWalk::try_safepoint_poll(const Frame& stub, const Blob& blob) noexcept {
  constexpr auto kName = std::bit_cast<Address>(std::array{'S', 'a', 'f', 'e', 'p', 'o', 'i', 'n'});
  if (blob.frame_size == 0 || start_.java_thread == 0 || met_frozen_frames_ ||
      memory_.word(layout_.blob_name.pointer(memory_, blob.address)) != kName)
    return false;
  const Address code = layout_.code_start.in(memory_, blob.address);
  if (memory_.read<std::uint16_t>(code) != (kPushRbp << 8 | kPushRbx)) return false;

  Frame caller = stub;
  if (stub.pc - code <= 2)
    caller.sp += (stub.pc - code) * kWord;
  else if (memory_.read<std::uint8_t>(stub.pc) == kReturn)
    caller.sp += kWord;
  else if (stub.fp - stub.sp < blob.frame_size)
    caller = caller_by_frame_pointer(stub.fp);
  else
    return false;
  caller.pc = layout_.thread_trapped_pc.pointer(memory_, start_.java_thread);
  return jvm_.code.find(memory_, caller.pc).is_method &&
         attempt([&] { return walk_callers(caller, false); });
}

// The rest is for stubs that were reached by a jump or a computed call.
bool StackWalk::walk_from_sized_stub(const Frame& frame, const Blob& blob) noexcept {
  if (try_anchor(frame.sp) || try_exception_handler(frame, blob)) return true;
  if (memory_.read<std::uint8_t>(frame.pc) == kPopRbp &&
      try_caller(caller_by_frame_pointer(frame.sp)))
    return true;
  // An exception on its way to a handler has the address that it comes from in rdx. That is the
  // caller, unless the stub has it in a frame of its own.
  const Frame by_size = caller_by_size(frame.sp, blob.frame_size);
  const Address rdx = live_register(frame, kRdx);
  const bool popped = memory_.read<std::uint8_t>(frame.pc - 1) == kPopRdx;
  if ((popped || rdx != by_size.pc) && try_caller({rdx, frame.sp, frame.fp})) return true;
  return try_caller(by_size) || try_first_slots(frame);
}

// A stub of C1 that has found the handler of an exception puts that in place of its return address.
// It ends with "leave; ret" or "leave; pop rcx; jmp rcx". No call comes before such an address.
bool StackWalk::try_exception_handler(const Frame& stub, const Blob& blob) noexcept {
  const auto instruction = memory_.read<std::uint8_t>(stub.pc);
  Frame handler;
  if (memory_.read<std::uint16_t>(stub.pc) == kJumpToRcx) {
    handler = {live_register(stub, kRcx), stub.sp, stub.fp};
  } else if (instruction == kPopRcx || instruction == kReturn) {
    handler = {memory_.word(stub.sp), stub.sp + kWord, stub.fp};
  } else if (stub.fp - stub.sp < blob.frame_size) {
    handler = caller_by_frame_pointer(stub.fp);
    if (call_before(memory_, handler.pc)) return false;
  }
  return !met_frozen_frames_ && jvm_.code.find(memory_, handler.pc).is_method &&
         attempt([&] { return walk_from_top(handler, false); });
}

bool StackWalk::walk_from_unsized_stub(const Frame& frame) noexcept {
  // An adapter between compiled and interpreted code moves the return address through rax, and
  // keeps the caller's sp in r13.
  const Address r13 = live_register(frame, kR13);
  const Address rax = live_register(frame, kRax);
  for (const Address pc : {memory_.word(frame.sp), rax}) {
    if (r13 - frame.sp <= kLongSearch && try_caller({pc, r13, frame.fp})) return true;
  }
  if (try_first_slots(frame) || try_anchor(frame.sp) || try_caller({rax, frame.sp, frame.fp}) ||
      try_caller({live_register(frame, kRdx), frame.sp, frame.fp})) {
    return true;
  }
  // Before an adapter calls the JVM, it saves all registers. One of them points to the return
  // address, which is just above them.
  for (Address slot = frame.sp; slot < frame.sp + kLongSearch && on_stack(slot); slot += kWord) {
    const Address saved = memory_.word(slot);
    if (saved > slot && saved - slot <= kSavedRegistersSize && try_slot(saved, frame.fp))
      return true;
  }
  // Native code also calls the stub that calls Java, which keeps a frame pointer.
  if (try_native_caller(caller_by_frame_pointer(frame.sp))) return true;
  const bool in_call_stub =
      frame.pc + kMaxCallStubSize - jvm_.call_stub_return < 2 * kMaxCallStubSize;
  return in_call_stub && frame.fp - frame.sp <= kLongSearch &&
         try_native_caller(caller_by_frame_pointer(frame.fp));
}

// From JDK 17 on, the JVM clears the thread's anchor while it fills in deoptimized frames. The stub
// has aligned its stack pointer for that call, so only the frame pointer tells where it starts.
bool StackWalk::try_unpacked_frames(const Frame& stub, const Blob& blob) noexcept {
  if (stub.fp - stub.sp > blob.frame_size) return false;
  return attempt([&] {
    Frame frame = caller_by_frame_pointer(stub.fp);
    const std::size_t count = state_.count;
    return step_unpacked_frames(frame) == Next::caller && state_.count > count &&
           walk_callers(frame, true);
  });
}

bool StackWalk::try_first_slots(const Frame& frame) noexcept {
  for (Address slot = frame.sp; slot < frame.sp + kShortSearch; slot += kWord) {
    if (try_slot(slot, frame.fp)) return true;
  }
  return false;
}

bool StackWalk::calls_into(Address return_address, const Blob& blob) noexcept {
  return jvm_.code.contains(return_address) &&
         blob.contains(call_before(memory_, return_address).value_or(0));
}

// The return address is in `slot`. An interpreted caller also needs its frame pointer, which is in
// the register or was pushed first.
bool StackWalk::try_slot(Address slot, Address fp) noexcept {
  const Address pc = memory_.word(slot);
  if (!jvm_.code.contains(pc)) return false;
  return try_caller({pc, slot + kWord, fp}) ||
         (fp < slot && try_caller({pc, slot + kWord, memory_.word(slot - kWord)}));
}

bool StackWalk::try_caller_of(const Blob& callee, const Frame& caller) noexcept {
  return jvm_.code.contains(caller.pc) && !met_frozen_frames_ &&
         !calls_another_method(caller.pc, callee) &&
         attempt([&] { return walk_callers(caller, true); });
}

// Whether the call before that address goes straight to the compiled code of another method.
bool StackWalk::calls_another_method(Address return_address, const Blob& callee) noexcept {
  const Address target = call_before(memory_, return_address).value_or(0);
  const Blob other = callee.contains(target) ? Blob() : jvm_.code.find(memory_, target);
  const bool to_trampoline = other.contains(return_address) && target > return_address;
  return other.is_method && !to_trampoline &&
         CompiledMethod(layout_, memory_, other).method() !=
             CompiledMethod(layout_, memory_, callee).method();
}

// A stale return address whose own call is computed may lead back into the true stack, if its frame
// happens to end where a true one does. The call that it comes to there is one of another method.
bool StackWalk::next_calls_agree(Frame caller) noexcept {
  for (int checked = 0; checked < kCallsChecked; ++checked) {
    const Blob callee = jvm_.code.find(memory_, caller.pc);
    if (!callee.is_method) break;
    caller = caller_by_size(caller.sp, callee.frame_size);
    if (jvm_.code.contains(caller.pc) && calls_another_method(caller.pc, callee)) return false;
  }
  return true;
}

bool StackWalk::try_caller(const Frame& caller) noexcept {
  if (!jvm_.code.contains(caller.pc) || !on_stack(caller.sp) || met_frozen_frames_ || !spend())
    return false;
  if (jvm_.interpreter.contains(caller.pc)) {
    return attempt([&] {
      return jvm_.interpreter.gap_at(caller.pc) != nullptr ? walk_from_top(caller, false)
                                                           : walk_callers(caller, true);
    });
  }
  if (attempt([&] { return walk_callers(caller, true); })) return true;
  // After a call that the compiler has not recorded, the caller's frame is not certain either.
  const Blob blob = jvm_.code.find(memory_, caller.pc);
  if (blob.is_method && CompiledMethod(layout_, memory_, blob).describe(caller.pc).exact)
    return false;
  return !met_frozen_frames_ && call_before(memory_, caller.pc) &&
         attempt([&] { return walk_from_top(caller, false); });
}

bool StackWalk::try_anchor(Address sp) noexcept {
  const Frame anchor = thread_anchor(sp);
  return anchor.sp != 0 && !met_frozen_frames_ &&
         attempt([&] { return walk_callers(anchor, false); });
}

bool StackWalk::try_native_caller(const Frame& caller) noexcept {
  return !met_frozen_frames_ && jvm_.libraries.contains(caller.pc) &&
         call_before(memory_, caller.pc) &&
         attempt([&] { return walk_from_native({.registers = caller}); });
}

}  // namespace jfr::detail::hotspot

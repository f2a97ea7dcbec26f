// Steps through frames that are complete, checking each. See stack_walk.hpp.
#include "jvm/hotspot/stack_walk.hpp"
#include "jvm/hotspot/x86.hpp"

namespace jfr::detail::hotspot {
namespace {

// An entry frame keeps a pointer to its JavaCallWrapper, which lies in a native frame close above.
constexpr Address kCallWrapperSlot = 6 * kWord;
constexpr Address kMaxCallWrapperDistance = 4096;
// A description that is further ahead than this is taken to have a jump before it.
constexpr Address kLongestStraightCode = 1024;

}  // namespace

// With `at_java_call` false, the first frame may have called the JVM or a stub. The compilers do
// not record the addresses of all such calls.
bool StackWalk::walk_callers(Frame frame, bool at_java_call) noexcept {
  while (!is_full() && !state_.at_virtual_root) {
    if (!spend() || !on_stack(frame.sp)) return false;
    const Address below = frame.sp;
    const bool leaves_java = frame.pc == jvm_.call_stub_return;
    const std::size_t count = state_.count;
    const Next next = step(frame, at_java_call);
    if (next != Next::caller) return next == Next::done;
    if (frame.sp <= below && !state_.at_virtual_root) return false;
    at_java_call = !leaves_java && state_.count > count && room_[state_.count - 1].is_java();
  }
  return true;
}

StackWalk::Next StackWalk::step(Frame& frame, bool at_java_call) noexcept {
  if (jvm_.interpreter.contains(frame.pc)) {
    if (!on_stack(frame.fp) || frame.fp <= frame.sp || !add_interpreted(frame.fp, 0))
      return Next::failed;
    frame = caller_of_interpreted(frame.fp);
    return Next::caller;
  }
  if (frame.pc == jvm_.call_stub_return) return step_entry_frame(frame);
  if (jvm_.continuations.is_return_barrier(frame.pc))
    return walk_frozen() ? Next::done : Next::failed;

  cache_.prefetch_site(frame.pc);
  const Blob blob = jvm_.code.find(memory_, frame.pc);
  if (!blob) return Next::failed;
  if (!blob.is_method) return step_stub(frame, blob);
  if (!add_compiled(blob, frame, at_java_call)) return Next::failed;
  frame = caller_by_size(frame.sp, blob.frame_size);
  return Next::caller;
}

// Native code has called Java here. Its wrapper has saved the anchor of any older Java frames. The
// native frames below the oldest Java frame only start the thread, and are left out.
StackWalk::Next StackWalk::step_entry_frame(Frame& frame) noexcept {
  if (!on_stack(frame.fp) || frame.fp <= frame.sp) return Next::failed;
  const Address wrapper = memory_.word(frame.fp - kCallWrapperSlot);
  unwind::NativeFrame native{.registers = caller_by_frame_pointer(frame.fp)};
  if (!on_stack(wrapper) || wrapper - frame.fp > kMaxCallWrapperDistance ||
      !jvm_.libraries.contains(native.registers.pc)) {
    return Next::failed;
  }
  memory_.forget_fault();
  frame = read_anchor(wrapper + layout_.call_wrapper_anchor.offset);
  if (memory_.faulted()) return Next::failed;
  if (frame.sp == 0) return Next::done;
  if (start_.native_frames && add_native_frames(native) != Next::caller) add({});
  return Next::caller;
}

StackWalk::Next StackWalk::step_stub(Frame& frame, const Blob& blob) noexcept {
  add_stub(frame.pc - 1);
  if (blob.frame_size != 0) {
    frame = caller_by_size(frame.sp, blob.frame_size);
    return jvm_.interpreter.contains(frame.pc) ? step_unpacked_frames(frame) : Next::caller;
  }
  // Of the stubs that call Java, only those of foreign-function upcalls are left. They keep a frame
  // pointer, and their caller is native code.
  if (!on_stack(frame.fp) || frame.fp < frame.sp) return Next::failed;
  unwind::NativeFrame native{.registers = caller_by_frame_pointer(frame.fp)};
  if (!jvm_.libraries.contains(native.registers.pc)) return Next::failed;
  const Next next = add_native_frames(native);
  frame = native.registers;
  return is_full() ? Next::done : next;
}

// Deoptimization replaces a compiled frame by empty interpreted ones, and then fills them in from a
// list. If that is under way, `frame` is the innermost of them, and only their links are valid.
StackWalk::Next StackWalk::step_unpacked_frames(Frame& frame) noexcept {
  const Address list =
      start_.java_thread == 0 ? 0 : layout_.thread_unpacked.pointer(memory_, start_.java_thread);
  const Address count = list == 0 ? 0 : layout_.unpacked_count.distance(memory_, list);
  for (Address i = 0; i < count; ++i) {
    const Address each = list + layout_.unpacked_first + i * layout_.unpacked_size;
    const MethodView method(layout_, memory_, layout_.unpacked_method.pointer(memory_, each));
    const auto index =
        static_cast<std::int32_t>(layout_.unpacked_bytecode_index.number(memory_, each));
    if (!spend() || !jvm_.interpreter.contains(frame.pc) || !on_stack(frame.fp) ||
        !add_java(RawFrame::Kind::interpreted, method, index)) {
      return Next::failed;
    }
    frame = caller_of_interpreted(frame.fp);
  }
  return Next::caller;
}

// `bytecode` is the register that may be ahead of the frame's own copy, or 0. Reading a method's
// names and lines misses the processor's caches a dozen times, and most frames were in the last
// walk too.
bool StackWalk::add_interpreted(Address fp, Address bytecode) noexcept {
  if (bytecode != 0 || is_full()) return read_interpreted(fp, bytecode);
  unwind::LossyCache<RawFrame>& recent = cache_.recent_frames();
  const std::uint64_t key = recent.key_of(epoch_, memory_.word(fp - kMethodSlot),
                                          memory_.word(fp - bytecode_slot(layout_.jdk)));
  if (RawFrame known; recent.find(key, known)) return add(known), true;
  if (!read_interpreted(fp, 0)) return false;
  recent.store(key, room_[state_.count - 1]);
  return true;
}

bool StackWalk::read_interpreted(Address fp, Address bytecode) noexcept {
  const MethodView method(layout_, memory_, memory_.word(fp - kMethodSlot));
  Address index = bytecode - method.code();
  if (index >= method.code_size()) {
    const Address saved = memory_.word(fp - bytecode_slot(layout_.jdk));
    // During a collection, JDK 8 keeps the index in place of the pointer.
    index = layout_.jdk == 8 && saved < method.code_size() ? saved : saved - method.code();
  }
  if (index >= method.code_size()) {
    if ((method.modifiers() & kNativeModifier) == 0) return false;
    index = 0;
  }
  return add_java(RawFrame::Kind::interpreted, method, static_cast<std::int32_t>(index));
}

bool StackWalk::add_compiled(const Blob& blob, const Frame& frame, bool at_java_call) noexcept {
  const CompiledMethod code(layout_, memory_, blob);
  const std::uint32_t id = code.id();
  if (const std::span<const RawFrame> known = cache_.find_site(frame.pc, id); !known.empty()) {
    for (const RawFrame& each : known) add(each);
    return true;
  }
  const bool deoptimized = code.is_deoptimization_handler(frame.pc);
  const Address pc = deoptimized ? code.original_pc(frame.sp) : frame.pc;
  if (!blob.contains(pc)) return false;
  const CompiledMethod::Description place = code.describe(pc);
  if (place.scope == 0) {
    // A native method's wrapper has no scopes. It calls Java only if it enters a continuation.
    const MethodView method(layout_, memory_, code.method());
    return (!at_java_call || (method.modifiers() & kNativeModifier) != 0) &&
           add_java(RawFrame::Kind::compiled, method, 0);
  }
  const std::size_t first = state_.count;
  if (at_java_call && !place.exact) return false;
  // Code that has no description of its own is covered by the next safepoint's. If it jumps away
  // before that, the safepoint is on another path, and may be in other inlined methods.
  const bool on_another_path = !place.exact && code.is_at_safepoint(place) &&
                               (place.end - pc > kLongestStraightCode ||
                                may_have_jump(memory_, pc, place.end, blob.end - blob.address));
  if (!add_scopes(code, on_another_path ? code.shared_scope(place) : place.scope)) return false;
  if (place.exact && !deoptimized && !is_full())
    cache_.add_site(pc, id, room_.subspan(first, state_.count - first));
  return true;
}

bool StackWalk::add_scopes(const CompiledMethod& code, std::uint32_t scope) noexcept {
  while (scope != 0 && !is_full()) {
    const CompiledMethod::Scope found = code.scope(scope);
    const auto kind = found.caller == 0 ? RawFrame::Kind::compiled : RawFrame::Kind::inlined;
    if (!spend() ||
        !add_java(kind, MethodView(layout_, memory_, found.method), found.bytecode_index))
      return false;
    scope = found.caller;
  }
  return true;
}

// Every frame ends with the caller's frame pointer and the return address.
StackWalk::Frame StackWalk::caller_by_size(Address sp, Address frame_size) noexcept {
  return caller_by_frame_pointer(sp + frame_size - 2 * kWord);
}

StackWalk::Frame StackWalk::caller_by_frame_pointer(Address fp) noexcept {
  return {.pc = memory_.word(fp + kWord), .sp = fp + 2 * kWord, .fp = memory_.word(fp)};
}

// The interpreter extends its caller's frame for the local variables, and saves the original sp.
StackWalk::Frame StackWalk::caller_of_interpreted(Address fp) noexcept {
  Frame caller = caller_by_frame_pointer(fp);
  caller.sp = memory_.word(fp - kCallersSpSlot);
  return caller;
}

}  // namespace jfr::detail::hotspot

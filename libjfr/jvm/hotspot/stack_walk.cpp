#include "jvm/hotspot/stack_walk.hpp"

#include "os/fast_clock.hpp"

namespace jfr::detail::hotspot {
namespace {

// How far above the stack pointer a stack of unknown size may reach.
constexpr Address kLargestStack = Address{1} << 30;

// A method that was on a stack is freed only after a collection has begun since. So its address
// means the same method until the count of collections changes. A redefined method may be freed
// some time after that collection, and not every collector counts its cycles, so an epoch also ends
// every 34 ms, which is too short for the address to be freed, used again and run.
std::uint64_t current_epoch(const Layout& layout, unwind::Memory& memory) noexcept {
  constexpr int kLogOfNanos = 25;
  const Address collections =
      layout.heap_collections.distance(memory, layout.collected_heap.pointer(memory));
  return (static_cast<std::uint64_t>(os::monotonic_nanos()) >> kLogOfNanos << 32) + collections;
}

}  // namespace

StackWalk::StackWalk(const Jvm& jvm, CacheGeneration& cache, unwind::Memory& memory,
                     const WalkStart& start, std::span<RawFrame> room) noexcept
    : jvm_(jvm),
      layout_(jvm.layout),
      cache_(cache),
      memory_(memory),
      start_(start),
      room_(room),
      stack_(start.stack.high != 0 ? start.stack
                                   : os::StackRange{start.frame.registers.sp,
                                                    start.frame.registers.sp + kLargestStack}),
      continuation_entry_(jvm.continuations.entry_of(memory, start.java_thread)),
      first_native_pc_(start.first_native_pc),
      budget_(2 * std::ssize(room) + 1024),
      epoch_(current_epoch(jvm.layout, memory)) {}

WalkResult StackWalk::run() noexcept {
  const bool reached = walk_from_native(start_.frame);
  const bool whole = reached && (!is_full() || state_.at_virtual_root);
  // A walk that ends early has not come to the carrier's frames.
  const bool is_virtual =
      state_.at_virtual_root || (!whole && start_.mounted && continuation_entry_ != 0);
  return {state_.count, whole, is_virtual};
}

// `frame` may already be in generated code.
bool StackWalk::walk_from_native(unwind::NativeFrame frame) noexcept {
  const bool in_native_code = !jvm_.code.contains(frame.registers.pc);
  const Frame anchor = in_native_code ? thread_anchor(frame.registers.sp) : Frame();
  Next next = Next::caller;
  if (in_native_code && (start_.native_frames || anchor.sp == 0 || continuation_entry_ != 0))
    next = add_native_frames(frame);
  if (is_full()) return true;
  if (next != Next::caller && anchor.sp != 0 && start_.native_frames) add({});

  // From JDK 24 on, a virtual thread that has waited for a monitor reports that from the end of its
  // thaw. Its frames are in place by then, and the anchor is at the innermost.
  if (start_.mounted && anchor.sp != 0 && anchor.sp < continuation_entry_ &&
      jvm_.continuations.is_thawing(frame.registers.pc) &&
      attempt([&] { return walk_callers(anchor, false) && (state_.at_virtual_root || is_full()); }))
    return true;
  // While a virtual thread is being mounted or unmounted, its frames are in flux, and the time is
  // the carrier's.
  if (continuation_entry_ != 0 &&
      (jvm_.continuations.is_thawing(frame.registers.pc) ||
       (!start_.mounted && !jvm_.continuations.is_plain(memory_, continuation_entry_)))) {
    return walk_carrier();
  }
  if (anchor.sp != 0 && (next != Next::caller || !jvm_.code.contains(frame.registers.pc)))
    return walk_callers(anchor, false);
  if (anchor.sp != 0 && attempt([&] { return walk_callers(anchor, false); })) return true;
  if (next != Next::caller) return next == Next::done;
  return !met_frozen_frames_ && walk_from_top(frame.registers, frame.interrupted);
}

// Leaves `frame` at the first one in generated code, if it returns Next::caller.
StackWalk::Next StackWalk::add_native_frames(unwind::NativeFrame& frame) noexcept {
  while (!jvm_.code.contains(frame.registers.pc)) {
    if (is_full() || !spend()) return Next::failed;
    if (frame.registers.pc == first_native_pc_) first_native_pc_ = 0;
    if (start_.native_frames && first_native_pc_ == 0)
      add({.kind = RawFrame::Kind::native, .subject = frame.code_address()});
    const unwind::Step step = unwind::unwind_frame(jvm_.libraries, memory_, frame);
    if (step != unwind::Step::caller) return step == unwind::Step::root ? Next::done : Next::failed;
  }
  first_native_pc_ = 0;
  return Next::caller;
}

// An "anchor" is the JVM's note of the last Java frame, which it makes before it leaves Java code.
// Its sp is 0 if there is no such frame. Its pc may be left for the call to push.
StackWalk::Frame StackWalk::read_anchor(Address anchor) noexcept {
  const Address sp = layout_.anchor_sp.pointer(memory_, anchor);
  if (sp == 0) return {};
  const Address pc = layout_.anchor_pc.pointer(memory_, anchor);
  return {.pc = pc != 0 ? pc : memory_.word(sp - kWord),
          .sp = sp,
          .fp = layout_.anchor_fp.pointer(memory_, anchor)};
}

StackWalk::Frame StackWalk::thread_anchor(Address sp) noexcept {
  if (start_.java_thread == 0) return {};
  const Frame anchor = read_anchor(start_.java_thread + layout_.thread_anchor.offset);
  // Native code may run on a stack of its own.
  return anchor.sp >= sp || !stack_.contains(sp) ? anchor : Frame();
}

void StackWalk::add(const RawFrame& frame) noexcept {
  if (is_full()) return;
  room_[state_.count++] = frame;
  // Only a mounted virtual thread needs the landmarks, and each costs a miss of the cache.
  if (start_.mounted && frame.is_java()) note_landmark(frame.method());
}

void StackWalk::note_landmark(const MethodNames& method) noexcept {
  using enum MethodNames::Landmark;
  state_.in_virtual_thread |= method.landmark == virtual_thread;
  state_.at_virtual_root |= method.landmark == continuation_enter && state_.in_virtual_thread;
}

void StackWalk::add_stub(Address pc) noexcept {
  if (start_.native_frames) add({.kind = RawFrame::Kind::stub, .subject = pc});
}

bool StackWalk::add_java(RawFrame::Kind kind, const MethodView& method,
                         std::int32_t bytecode_index) noexcept {
  const RawFrame frame = cache_.frame_in(memory_, method, kind, bytecode_index);
  if (frame.is_java()) add(frame);
  return frame.is_java();
}

}  // namespace jfr::detail::hotspot

#include "native/native_stack.hpp"

#include <bit>

#include "os/system.hpp"

namespace jfr::detail::native {
namespace {

using unwind::Step;

// Steps over the library's own frames, to the function that made the request.
bool reach_requester(const unwind::Libraries& libraries, unwind::Memory& memory,
                     std::uintptr_t return_address, unwind::NativeFrame& frame) noexcept {
  constexpr int kMaxOwnFrames = 16;
  for (int i = 0; i < kMaxOwnFrames; ++i) {
    if (unwind::unwind_frame(libraries, memory, frame) != Step::caller) break;
    if (frame.registers.pc == return_address) return true;
  }
  return false;
}

// With null for `libraries`, it follows frame pointers alone.
void capture_frames(const unwind::Libraries* libraries, unwind::Memory& memory,
                    unwind::NativeFrame frame, jfr_capture& capture) noexcept {
  Step step = Step::caller;
  bool met_unknown_code = false;
  while (step == Step::caller && capture.count < capture.capacity) {
    jfr_raw_frame& raw = capture.frames[capture.count++];
    raw = {frame.interrupted ? kInterrupted : 0, std::bit_cast<void*>(frame.registers.pc)};
    step = libraries == nullptr ? Step::failed : unwind::unwind_frame(*libraries, memory, frame);
    if (step == Step::failed &&
        (libraries == nullptr || !libraries->contains(frame.code_address()))) {
      raw.position |= kCallerGuessed;
      met_unknown_code = true;
      step = unwind::unwind_by_frame_pointer(memory, frame);
    }
  }
  if (step != Step::root) capture.flags |= JFR_STACK_TRUNCATED;
  // Unknown code may belong to a library that has just been loaded. This flag wakes the walker
  // thread at once, which refreshes the list of libraries and clears the flag.
  if (met_unknown_code) capture.flags |= JFR_STACK_BIASED;
}

os::StackRange in_use(const os::StackRange& stack, std::uintptr_t sp) noexcept {
  return stack.contains(sp) ? stack.above(sp - os::kRedZone) : os::StackRange{};
}

}  // namespace

void capture_native_stack(const unwind::Libraries& libraries, const NativeThread& thread,
                          const jfr_origin& origin, jfr_capture& capture) noexcept {
  const bool has_context = origin.ucontext != nullptr;
  const os::Registers start =
      has_context ? os::registers_of(origin.ucontext) : os::current_registers();
  if (!has_context && !thread.stack.contains(start.sp) && thread.id != os::current_thread_id())
    return;  // The caller is another thread.

  unwind::Memory memory(in_use(thread.stack, start.sp));
  unwind::NativeFrame frame{.registers = start, .interrupted = true};
  const auto requester = os::code_address(reinterpret_cast<std::uintptr_t>(origin.caller_pc));
  if (has_context || reach_requester(libraries, memory, requester, frame))
    return capture_frames(&libraries, memory, frame, capture);
  // This library has no unwind table, so the requester's stack pointer is unknown.
  const auto fp = reinterpret_cast<std::uintptr_t>(origin.caller_fp);
  capture_frames(nullptr, memory, {.registers = {.pc = requester, .sp = start.sp, .fp = fp}},
                 capture);
}

}  // namespace jfr::detail::native

#include "unwind/frame_pointers.hpp"

#include <bit>

#include "os/registers.hpp"

namespace jfr::detail::unwind {
namespace {

void push(jfr_capture& capture, std::uintptr_t address) noexcept {
  capture.frames[capture.count++] = {0, std::bit_cast<void*>(address)};
}

void save_top_words(const os::Registers& at, const os::StackRange& used,
                    jfr_capture& capture) noexcept {
  if (os::kHasLinkRegister) return push(capture, at.link);
  while (capture.count < kMaxTopWords && used.has_words(at.sp, capture.count + 1))
    push(capture, os::stack_word(at.sp, capture.count));
}

}  // namespace

void capture_frame_pointers(const os::StackRange& stack, const jfr_origin& origin,
                            jfr_capture& capture) noexcept {
  os::Registers at{.pc = reinterpret_cast<std::uintptr_t>(origin.caller_pc),
                   .sp = reinterpret_cast<std::uintptr_t>(__builtin_frame_address(0)),
                   .fp = reinterpret_cast<std::uintptr_t>(origin.caller_fp)};
  if (origin.ucontext != nullptr) {
    at = os::registers_of(origin.ucontext);
    save_top_words(at, stack.above(at.sp), capture);
    capture.note = capture.count;
    push(capture, at.pc + 1);  // like a return address, just past the instruction that is meant
  } else if (stack.contains(at.sp)) {
    push(capture, at.pc);
  } else {
    return;  // the caller is another thread
  }

  // Each frame starts with its caller's frame pointer and the return address, and lies above the
  // last.
  for (os::StackRange rest = stack.above(at.sp); rest.has_words(at.fp, 2);
       at.fp = os::stack_word(at.fp)) {
    if (capture.count == capture.capacity) {
      capture.flags |= JFR_STACK_TRUNCATED;
      return;
    }
    push(capture, os::stack_word(at.fp, 1));
    rest.low = at.fp + 2 * sizeof at.fp;
  }
}

}  // namespace jfr::detail::unwind

// The part of the native walk that runs inside the request.
#pragma once

#include <cstdint>

#include <jfr/walker.h>

#include "os/stack_range.hpp"
#include "unwind/libraries.hpp"
#include "unwind/unwinder.hpp"

namespace jfr::detail::native {

struct NativeThread {
  os::StackRange stack;
  std::int32_t id = 0;
};

/// A raw frame's `method` is its pc, and its `position` has these bits.
enum RawFrameBits : std::uint8_t {
  kInterrupted = 1,
  /// Its code was in no known library, so its caller was found by the frame pointer.
  kCallerGuessed = 2,
};

/// Signal-safe. A stack that does not reach its thread's root is flagged as truncated.
void capture_native_stack(const unwind::Libraries& libraries, const NativeThread& thread,
                          const jfr_origin& origin, jfr_capture& capture) noexcept;

inline unwind::NativeFrame frame_of(const jfr_raw_frame& raw) {
  return {.registers = {.pc = reinterpret_cast<std::uintptr_t>(raw.method)},
          .interrupted = (raw.position & kInterrupted) != 0};
}

}  // namespace jfr::detail::native

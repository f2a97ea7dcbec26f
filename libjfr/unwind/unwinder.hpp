// Steps from a frame of native code to its caller. All of it is signal-safe, whatever the registers
// and the stack hold.
#pragma once

#include <cstdint>

#include "base/internal_api.hpp"
#include "os/registers.hpp"
#include "unwind/guarded_memory.hpp"
#include "unwind/libraries.hpp"

namespace jfr::detail::unwind {

struct NativeFrame {
  os::Registers registers;
  bool interrupted = false;  ///< The pc is the instruction itself, and not a return address.
  /// The true sp may be higher. That is so on aarch64 after a step by the frame pointer.
  bool sp_is_lower_bound = false;

  /// An address inside the frame's function. A return address may be the start of the next one.
  std::uintptr_t code_address() const noexcept { return registers.pc - (interrupted ? 0 : 1); }
};

enum class Step : std::uint8_t {
  caller,  ///< The frame is now the caller's. Its pc may lie outside any library.
  root,    ///< The frame is the first of its thread.
  failed,  ///< The frame is unchanged.
};

/// Follows .eh_frame, or the frame pointer in a library's code that has no entry there. It fails
/// for code outside any library. Each step moves up the stack, except for one out of a signal
/// handler, which may change stacks; so limit the number of steps.
JFR_INTERNAL_API Step unwind_frame(const Libraries& libraries, Memory& memory,
                                   NativeFrame& frame) noexcept;

/// For code that has no unwind table, on the assumption that it keeps a frame pointer.
JFR_INTERNAL_API Step unwind_by_frame_pointer(Memory& memory, NativeFrame& frame) noexcept;
/// Whether unwind_by_frame_pointer() agrees with unwind_frame() at this frame's pc.
JFR_INTERNAL_API bool keeps_frame_pointer(const Libraries& libraries, Memory& memory,
                                          const NativeFrame& frame) noexcept;

}  // namespace jfr::detail::unwind

// What instructions tell about code that has no unwind table or no symbol. Signal-safe.
#pragma once

#include <cstdint>

#include "unwind/frame_rule.hpp"
#include "unwind/guarded_memory.hpp"

namespace jfr::detail::unwind {

/// Whether `pc` is the code that a signal handler returns to.
bool is_signal_return(Memory& memory, std::uintptr_t pc) noexcept;

/// The rule for a function that keeps a frame pointer. If it was interrupted, it may be at a place
/// where that points to its caller's frame: in its prologue, at its return, or in a linker's stub.
FrameRule frame_pointer_rule(Memory& memory, std::uintptr_t pc, bool interrupted) noexcept;

/// If `pc` is in a stub of the procedure linkage table, the slot of the global offset table that
/// the stub jumps through. Otherwise 0.
std::uintptr_t slot_of_linker_stub(Memory& memory, std::uintptr_t pc) noexcept;

}  // namespace jfr::detail::unwind

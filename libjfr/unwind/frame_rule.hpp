#pragma once

#include <cstdint>

namespace jfr::detail::unwind {

/// How to find the caller's registers at one instruction. It starts from the canonical frame
/// address (CFA), which is the stack pointer that the caller had before the call.
struct FrameRule {
  enum class Cfa : std::uint8_t {
    unknown,
    from_sp,       ///< sp + cfa_offset
    from_fp,       ///< fp + cfa_offset
    stored_at_sp,  ///< The word at sp + cfa_offset, plus cfa_addend. The stack was realigned.
    stored_at_fp,  ///< The same for fp.
    frame_record,  ///< As from_fp, but on aarch64 the frame may go on above that.
    signal_frame,  ///< The kernel has saved all registers on the stack.
  };
  /// Where the caller's value of a register is.
  enum class Saved : std::uint8_t {
    unknown,
    unchanged,
    undefined,  ///< A return address that is undefined marks the root of the stack.
    at_cfa,     ///< At an offset from the CFA.
    at_fp,      ///< At an offset from fp.
  };

  std::int32_t cfa_offset = 0;
  std::int32_t fp_offset = 0;
  std::int32_t return_offset = 0;
  Cfa cfa = Cfa::unknown;
  Saved fp = Saved::unchanged;
  Saved return_address = Saved::unchanged;
  std::uint8_t cfa_addend = 0;
};

}  // namespace jfr::detail::unwind

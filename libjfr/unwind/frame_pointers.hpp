// The part of the native walk that runs inside the request.
#pragma once

#include <cstdint>

#include <jfr/walker.h>

#include "os/stack_range.hpp"

namespace jfr::detail::unwind {

/// An interrupted function may have no frame of its own. Its return address is then in the link
/// register or near the top of the stack, so that many words come first in a capture, and `note`
/// counts them. After them come the interrupted address, and the return addresses.
inline constexpr std::uint32_t kMaxTopWords = 8;

/// Signal-safe. It reads nothing outside the part of `stack` that is in use.
void capture_frame_pointers(const os::StackRange& stack, const jfr_origin& origin,
                            jfr_capture& capture) noexcept;

inline std::uintptr_t address_of(const jfr_raw_frame& frame) {
  return reinterpret_cast<std::uintptr_t>(frame.method);
}

}  // namespace jfr::detail::unwind

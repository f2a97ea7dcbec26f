// The part of a Java stack's walk that runs inside the request.
#pragma once

#include <bit>
#include <cstdint>

#include <jfr/walker.h>

#include "jvm/hotspot.hpp"
#include "jvm/java_thread.hpp"

namespace jfr::detail::jvm {

/// A capture's note is a share of its Mount, if it has one, with these in the low bits.
inline constexpr std::uint64_t kWalkLater = 1;
inline constexpr std::uint64_t kLeafPopped = 2;

inline Mount::Share take_mount(std::uint64_t note) noexcept {
  return Mount::Share(std::bit_cast<Mount*>(note & ~(kWalkLater | kLeafPopped)));
}

/// For a request that is about this virtual thread, whichever thread's queue it is put in.
jfr_origin origin_about(Mount& mount) noexcept;

/// `thread` may be null. Signal-safe.
void capture_java_stack(const Hotspot& hotspot, JavaThread* thread, const jfr_origin& origin,
                        jfr_capture& capture) noexcept;

}  // namespace jfr::detail::jvm

// The unwind tables that compilers put in .eh_frame. A frame description entry (FDE) covers one
// function, with a program that gives the rule for each of its instructions, and refers to a common
// information entry (CIE) for its start. All of this is signal-safe and trusts no byte.
#pragma once

#include <cstdint>

#include "unwind/frame_rule.hpp"
#include "unwind/guarded_memory.hpp"

namespace jfr::detail::unwind {

/// A library's .eh_frame_hdr, which lists its FDEs by address.
struct FdeIndex {
  std::uintptr_t header = 0;
  std::uint32_t count = 0;  ///< 0 if the library has no index.
  bool operator==(const FdeIndex&) const = default;
};

/// The index is empty if its form is not the usual one.
FdeIndex fde_index_at(Memory& memory, std::uintptr_t header, std::size_t size) noexcept;

enum class Lookup : std::uint8_t { found, not_covered, unreadable };

/// The rule at `address`. It has unknown parts where it needs a register that we do not track.
Lookup find_rule(Memory& memory, const FdeIndex& index, std::uintptr_t address,
                 FrameRule& rule) noexcept;

/// The start of the function that holds `address`, or 0 if no FDE covers it.
std::uintptr_t function_start(Memory& memory, const FdeIndex& index,
                              std::uintptr_t address) noexcept;

}  // namespace jfr::detail::unwind

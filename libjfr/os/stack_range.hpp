#pragma once

#include <cstdint>

#include "base/internal_api.hpp"

namespace jfr::detail::os {

/// Part of a thread's stack. Its members are signal-safe.
struct StackRange {
  std::uintptr_t low = 0;
  std::uintptr_t high = 0;

  bool contains(std::uintptr_t address) const noexcept { return address >= low && address < high; }

  /// What is in use above a stack pointer, and so is mapped. Empty if it points elsewhere.
  StackRange above(std::uintptr_t sp) const noexcept {
    return contains(sp) ? StackRange{sp, high} : StackRange{};
  }
};

/// The calling thread's whole stack; empty if the system does not tell. Not signal-safe.
JFR_INTERNAL_API StackRange current_stack();

}  // namespace jfr::detail::os

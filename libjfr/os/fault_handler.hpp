// Loads that may fault, and the handler of SIGSEGV and SIGBUS that makes such a load return.
#pragma once

#include <cstddef>
#include <cstdint>

#include "base/internal_api.hpp"

namespace jfr::detail::os {

/// Calls are counted, and the handler is there from the first until the last is undone. It passes
/// all other faults to the handler that it found. False if the system refuses.
bool add_fault_handler();
/// If another handler has been installed over it, ours stays behind that one and passes faults on.
void remove_fault_handler();

/// A stretch of time in which the calling thread may use the loads below. Signal-safe.
class GuardedLoads {
 public:
  GuardedLoads() noexcept = default;
  GuardedLoads(const GuardedLoads&) = delete;
  GuardedLoads& operator=(const GuardedLoads&) = delete;
  GuardedLoads(GuardedLoads&&) = delete;
  GuardedLoads& operator=(GuardedLoads&&) = delete;
  JFR_INTERNAL_API ~GuardedLoads();

  /// Call it once. It is true if our handler is the one that a fault reaches first. The two signals
  /// are then unblocked, and the handler stays, until this object ends.
  bool begin() noexcept;

 private:
  bool begun_ = false;
  std::uint64_t to_block_again_ = 0;
};

struct Loaded {
  std::uint64_t value;      ///< 0 after a fault.
  std::uint64_t succeeded;  ///< 1 or 0.
};

// These are written in assembly, and are for use inside the library that holds the handler.
#pragma GCC visibility push(hidden)
extern "C" {
Loaded libjfr_guarded_load_1(std::uintptr_t address) noexcept;
Loaded libjfr_guarded_load_2(std::uintptr_t address) noexcept;
Loaded libjfr_guarded_load_4(std::uintptr_t address) noexcept;
Loaded libjfr_guarded_load_8(std::uintptr_t address) noexcept;
Loaded libjfr_guarded_copy(void* to, std::uintptr_t from, std::size_t size) noexcept;
}
#pragma GCC visibility pop

}  // namespace jfr::detail::os

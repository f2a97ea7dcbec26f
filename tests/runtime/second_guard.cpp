// A second copy of the fault guard, as another agent in the same process would bring it.
#include <optional>

#include "unwind/guarded_memory.hpp"

namespace {
std::optional<jfr::detail::unwind::FaultGuard> second_guard;
}

extern "C" void second_guard_install() {
  using namespace jfr::detail::unwind;
  second_guard = *FaultGuard::install(GuardMode::handler);
}

extern "C" void second_guard_remove() { second_guard.reset(); }

extern "C" bool second_guard_faults_at(std::uintptr_t address) {
  jfr::detail::unwind::Memory memory;
  return memory.word(address) == 0 && memory.faulted();
}

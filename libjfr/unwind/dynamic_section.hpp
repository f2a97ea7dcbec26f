#pragma once

#include <array>
#include <cstdint>
#include <string>

#include "unwind/guarded_memory.hpp"
#include "unwind/loaded_objects.hpp"
#include "unwind/symbol_table.hpp"

namespace jfr::detail::unwind {

/// Good while `memory` lives.
ReadAt reader_of(Memory& memory);

/// The tables that a loaded object keeps in memory for the dynamic linker. They are there even if
/// it has no file: the vDSO, or a library that was deleted once it was loaded.
class DynamicSection {
 public:
  DynamicSection(Memory& memory, const LoadedObject& object);

  /// Its .dynsym, at addresses in memory.
  const SymbolSections& symbols() const { return symbols_; }
  /// The symbol whose address the dynamic linker puts in that slot of the global offset table.
  std::string symbol_in_slot(Memory& memory, std::uintptr_t slot) const;

 private:
  struct Relocations {
    std::uintptr_t start = 0;
    std::uint64_t size = 0;
  };

  std::uintptr_t bias_;
  SymbolSections symbols_;
  std::array<Relocations, 2> relocations_;  ///< Those of calls, and all others.
};

}  // namespace jfr::detail::unwind

#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "unwind/dynamic_section.hpp"
#include "unwind/elf_file.hpp"
#include "unwind/loaded_objects.hpp"
#include "unwind/symbol_table.hpp"

namespace jfr::detail::unwind {

/// Names the functions of one loaded object. It tries the .symtab of its file or of its debug file,
/// then its .dynsym, and then whether the code is a linker's stub. It keeps no file open.
class ObjectSymbols {
 public:
  ObjectSymbols(Memory& memory, const LoadedObject& object, const std::string& debug_folder);

  /// The name of its file, without the folder.
  const std::string& library() const { return library_; }
  /// Never empty: code with no symbol is named by its offset and the build id.
  std::string function_at(Memory& memory, std::uintptr_t address) const;
  /// Where the symbol that covers the address starts, if there is one. This reads no file.
  std::optional<std::uintptr_t> symbol_start(std::uintptr_t address) const;

 private:
  bool load_full_table(const std::string& path);
  std::string symbol_at(Memory& memory, std::uint64_t offset, std::uint64_t unwind_start) const;

  LoadedObject object_;
  std::string library_;
  DynamicSection dynamic_;
  SymbolTable exported_;
  SymbolTable full_;
  std::string full_path_;
  ElfFile::Identity full_identity_{};
};

}  // namespace jfr::detail::unwind

#pragma once

#include <elf.h>

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "base/file.hpp"
#include "unwind/symbol_table.hpp"

namespace jfr::detail::unwind {

/// An open ELF file, which may be damaged or may change meanwhile. It is read and never mapped,
/// because a mapping of a file that is cut short raises SIGBUS.
class ElfFile {
 public:
  /// What tells this file from another at the same path: device, inode, size and time of change.
  using Identity = std::array<std::int64_t, 5>;

  /// If it cannot be opened, every read fails.
  explicit ElfFile(const std::string& path);

  const Identity& identity() const { return identity_; }
  /// Good while this object lives.
  ReadAt reader() const;

  /// In hexadecimal; empty if it has none.
  std::string build_id() const;
  /// Its .symtab, unless it is stripped.
  std::optional<SymbolSections> full_symbol_table() const;

 private:
  bool read(void* to, std::uint64_t offset, std::size_t size) const;
  std::vector<Elf64_Shdr> sections() const;

  base::File file_;
  Identity identity_{};
};

}  // namespace jfr::detail::unwind

#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

namespace jfr::detail::unwind {

/// Fills a buffer from a place in a file or in memory. False if not all of it is there.
using ReadAt = std::function<bool(void* to, std::uint64_t place, std::size_t size)>;

/// Where an ELF symbol table and its strings are, as places for a ReadAt.
struct SymbolSections {
  std::uint64_t symbols = 0;
  std::uint64_t count = 0;
  std::uint64_t strings = 0;
  std::uint64_t strings_size = 0;

  /// The string at that offset; empty if it cannot be read.
  std::string string_at(const ReadAt& read, std::uint64_t offset) const;
};

/// The functions of one symbol table, by address. It keeps 16 bytes for each, and reads a name only
/// when it is asked for.
class SymbolTable {
 public:
  SymbolTable() = default;
  SymbolTable(const ReadAt& read, const SymbolSections& sections);

  /// The start of the function that holds `address`. A symbol with no size, as assembly code has
  /// them, counts if it is at `unwind_start`, where the unwind table has the function begin.
  std::optional<std::uint64_t> start_of(std::uint64_t address, std::uint64_t unwind_start) const;
  /// The plainest of the names of the function that starts there; empty if none can be read.
  std::string name_at(const ReadAt& read, std::uint64_t start) const;

 private:
  struct Function {
    std::uint64_t start;
    std::uint32_t name;
    std::uint32_t size : 31;
    std::uint32_t is_local : 1;
  };

  SymbolSections sections_;
  std::vector<Function> functions_;
};

}  // namespace jfr::detail::unwind

// What the dynamic linker has loaded. These take its lock, so they are not signal-safe.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "unwind/eh_frame.hpp"

namespace jfr::detail::unwind {

/// The program, a library or the vDSO.
struct LoadedObject {
  struct Segment {
    std::uintptr_t start = 0;
    std::uintptr_t end = 0;
    bool operator==(const Segment&) const = default;
  };

  std::string name;         ///< As it was given to the dynamic linker; empty for the program.
  std::uintptr_t bias = 0;  ///< An address in memory, less the same address in the file.
  Segment extent;           ///< From its first byte to its last.
  std::vector<Segment> code;
  Segment dynamic;
  FdeIndex index;
  std::string build_id;  ///< In hexadecimal; empty if it has none.

  bool operator==(const LoadedObject&) const = default;
};

std::vector<LoadedObject> loaded_objects();

/// How many objects have ever been loaded and unloaded.
struct LoaderCounts {
  std::uint64_t loads = 0;
  std::uint64_t unloads = 0;
  bool operator==(const LoaderCounts&) const = default;
};

LoaderCounts loader_counts();

/// Notes are read up to this size.
inline constexpr std::size_t kMaxNotesSize = 4096;

/// The build id among ELF notes, in hexadecimal, or nothing.
std::string build_id_in(std::span<const std::uint8_t> notes, std::size_t alignment);

}  // namespace jfr::detail::unwind

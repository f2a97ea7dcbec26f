#pragma once

#include <cstdint>
#include <string>

namespace jfr::detail::os {

/// Opens the running program's file, even if that has been deleted.
inline constexpr const char* kOwnProgramPath = "/proc/self/exe";

struct MappedFile {
  std::string path;      ///< With links resolved, or a label such as "[vdso]". Empty if unknown.
  bool deleted = false;  ///< If there is a file at the path now, it is another one.
};

MappedFile file_mapped_at(std::uintptr_t address);

}  // namespace jfr::detail::os

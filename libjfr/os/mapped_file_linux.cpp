#include <charconv>
#include <cstdio>
#include <cstdlib>
#include <string_view>

#include "os/mapped_file.hpp"

namespace jfr::detail::os {

// A line is "START-END PERMISSIONS OFFSET DEVICE INODE   PATH".
MappedFile file_mapped_at(std::uintptr_t address) {
  struct Lines {
    Lines() = default;
    Lines(const Lines&) = delete;
    Lines& operator=(const Lines&) = delete;
    Lines(Lines&&) = delete;
    Lines& operator=(Lines&&) = delete;
    ~Lines() {
      std::free(text);
      if (file != nullptr) static_cast<void>(std::fclose(file));
    }
    std::FILE* file = std::fopen("/proc/self/maps", "re");
    char* text = nullptr;
    std::size_t capacity = 0;
  } maps;
  while (maps.file != nullptr && ::getline(&maps.text, &maps.capacity, maps.file) > 0) {
    std::string_view line = maps.text;
    std::uintptr_t start = 0;
    std::uintptr_t end = 0;
    const char* const dash = std::from_chars(line.begin(), line.end(), start, 16).ptr;
    if (*dash == '-') std::from_chars(dash + 1, line.end(), end, 16);
    if (address < start || address >= end) continue;

    const std::size_t path = line.find_first_of("/[");
    if (path == std::string_view::npos) break;
    line = line.substr(path, line.find('\n') - path);
    constexpr std::string_view kDeleted = " (deleted)";
    const bool deleted = line.ends_with(kDeleted);
    if (deleted) line.remove_suffix(kDeleted.size());
    return {.path = std::string(line), .deleted = deleted};
  }
  return {};
}

}  // namespace jfr::detail::os

#include "unwind/elf_file.hpp"

#include <sys/stat.h>

#include <cstring>

#include "unwind/loaded_objects.hpp"

namespace jfr::detail::unwind {

// Without O_NONBLOCK, a named pipe that has taken the file's place would hold us for ever.
ElfFile::ElfFile(const std::string& path)
    : file_(::open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY)) {
  struct stat status{};
  if (!file_ || ::fstat(file_.descriptor(), &status) != 0 || !S_ISREG(status.st_mode)) {
    file_.close();
    return;
  }
  identity_ = {static_cast<std::int64_t>(status.st_dev), static_cast<std::int64_t>(status.st_ino),
               status.st_size, status.st_mtim.tv_sec, status.st_mtim.tv_nsec};
}

bool ElfFile::read(void* to, std::uint64_t offset, std::size_t size) const {
  return file_ && ::pread(file_.descriptor(), to, size, static_cast<off_t>(offset)) ==
                      static_cast<ssize_t>(size);
}

ReadAt ElfFile::reader() const {
  return
      [this](void* to, std::uint64_t offset, std::size_t size) { return read(to, offset, size); };
}

std::vector<Elf64_Shdr> ElfFile::sections() const {
  Elf64_Ehdr header{};
  if (!read(&header, 0, sizeof header) || std::memcmp(header.e_ident, ELFMAG, SELFMAG) != 0 ||
      header.e_ident[EI_CLASS] != ELFCLASS64 || header.e_shentsize != sizeof(Elf64_Shdr)) {
    return {};
  }
  std::vector<Elf64_Shdr> all(header.e_shnum);
  if (!read(all.data(), header.e_shoff, all.size() * sizeof(Elf64_Shdr))) return {};
  return all;
}

std::string ElfFile::build_id() const {
  for (const Elf64_Shdr& section : sections()) {
    if (section.sh_type != SHT_NOTE) continue;
    std::vector<std::uint8_t> notes(std::min<std::uint64_t>(section.sh_size, kMaxNotesSize));
    if (!read(notes.data(), section.sh_offset, notes.size())) continue;
    if (std::string id = build_id_in(notes, section.sh_addralign); !id.empty()) return id;
  }
  return {};
}

std::optional<SymbolSections> ElfFile::full_symbol_table() const {
  const std::vector<Elf64_Shdr> all = sections();
  for (const Elf64_Shdr& section : all) {
    if (section.sh_type != SHT_SYMTAB || section.sh_link >= all.size()) continue;
    return SymbolSections{.symbols = section.sh_offset,
                          .count = section.sh_size / sizeof(Elf64_Sym),
                          .strings = all[section.sh_link].sh_offset,
                          .strings_size = all[section.sh_link].sh_size};
  }
  return std::nullopt;
}

}  // namespace jfr::detail::unwind

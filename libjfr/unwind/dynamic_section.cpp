#include "unwind/dynamic_section.hpp"

#include <elf.h>

#include <algorithm>
#include <map>
#include <vector>

namespace jfr::detail::unwind {
namespace {

/// No table is read past this many entries, whatever the memory holds by now.
constexpr std::uint64_t kMaxTableEntries = 1 << 22;

// The number of symbols is not stored. The last one ends the last chain of the GNU hash table.
std::uint64_t count_by_gnu_hash(Memory& memory, std::uintptr_t table) {
  struct {
    std::uint32_t buckets, first_symbol, bloom_words, bloom_shift;
  } header{};
  if (!memory.copy(&header, table, sizeof header) || header.buckets == 0 ||
      header.buckets > kMaxTableEntries) {
    return 0;
  }
  std::vector<std::uint32_t> buckets(header.buckets);
  const std::uintptr_t start = table + sizeof header + header.bloom_words * sizeof(std::uint64_t);
  const std::size_t size = buckets.size() * sizeof buckets[0];
  memory.copy(buckets.data(), start, size);
  std::uint64_t last = std::ranges::max(buckets);
  if (last < header.first_symbol) return header.first_symbol;
  for (std::uint32_t hash = 0; last < kMaxTableEntries; ++last) {
    if (!memory.copy(&hash, start + size + (last - header.first_symbol) * sizeof hash, sizeof hash))
      break;
    if (hash % 2 == 1) return last + 1;
  }
  return 0;
}

}  // namespace

ReadAt reader_of(Memory& memory) {
  return [&memory](void* to, std::uint64_t address, std::size_t size) {
    return memory.copy(to, address, size);
  };
}

DynamicSection::DynamicSection(Memory& memory, const LoadedObject& object) : bias_(object.bias) {
  constexpr std::size_t kMaxTags = 4096;
  std::vector<Elf64_Dyn> entries(
      std::min((object.dynamic.end - object.dynamic.start) / sizeof(Elf64_Dyn), kMaxTags));
  memory.copy(entries.data(), object.dynamic.start, entries.size() * sizeof(Elf64_Dyn));
  std::map<std::int64_t, std::uint64_t> values;
  for (const Elf64_Dyn& entry : entries) {
    if (entry.d_tag == DT_NULL) break;
    values[entry.d_tag] = entry.d_un.d_val;
  }
  // glibc adds the bias to these in place, except in the vDSO. musl never does.
  const auto address = [&](std::int64_t tag) {
    const std::uint64_t value = values[tag];
    const bool is_absolute = value >= object.extent.start && value < object.extent.end;
    return value == 0 || is_absolute ? value : value + bias_;
  };
  symbols_ = {.symbols = address(DT_SYMTAB),
              .strings = address(DT_STRTAB),
              .strings_size = values[DT_STRSZ]};
  if (address(DT_HASH) != 0)
    symbols_.count = memory.read<std::uint32_t>(address(DT_HASH) + sizeof(std::uint32_t));
  else if (address(DT_GNU_HASH) != 0)
    symbols_.count = count_by_gnu_hash(memory, address(DT_GNU_HASH));
  // The relative relocations come first, and have no symbols.
  const std::uint64_t relative =
      std::min(values[DT_RELACOUNT] * sizeof(Elf64_Rela), values[DT_RELASZ]);
  relocations_ = {{{address(DT_JMPREL), values[DT_PLTRELSZ]},
                   {address(DT_RELA) + relative, values[DT_RELASZ] - relative}}};
}

std::string DynamicSection::symbol_in_slot(Memory& memory, std::uintptr_t slot) const {
  constexpr std::uint64_t kRelocationsPerRead = 1024;
  std::vector<Elf64_Rela> batch;
  for (const Relocations& table : relocations_) {
    const std::uint64_t count = std::min(table.size / sizeof(Elf64_Rela), kMaxTableEntries);
    for (std::uint64_t done = 0; done < count; done += batch.size()) {
      batch.resize(std::min(count - done, kRelocationsPerRead));
      if (!memory.copy(batch.data(), table.start + done * sizeof batch[0],
                       batch.size() * sizeof batch[0])) {
        break;
      }
      const auto found = std::ranges::find(batch, slot - bias_, &Elf64_Rela::r_offset);
      if (found == batch.end()) continue;
      Elf64_Sym symbol{};
      memory.copy(&symbol, symbols_.symbols + ELF64_R_SYM(found->r_info) * sizeof symbol,
                  sizeof symbol);
      return symbols_.string_at(reader_of(memory), symbol.st_name);
    }
  }
  return {};
}

}  // namespace jfr::detail::unwind

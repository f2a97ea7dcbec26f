#include "unwind/symbol_table.hpp"

#include <elf.h>

#include <algorithm>
#include <tuple>

namespace jfr::detail::unwind {
namespace {

constexpr std::uint64_t kMaxSymbols = 1 << 22;
constexpr std::size_t kMaxSymbolLength = 1 << 16;
/// How many symbols may share an address, or lie inside another's range.
constexpr int kMaxOverlappingSymbols = 16;

bool is_function(const Elf64_Sym& symbol) {
  const int type = ELF64_ST_TYPE(symbol.st_info);
  return symbol.st_shndx != SHN_UNDEF && symbol.st_shndx != SHN_ABS && symbol.st_name != 0 &&
         (type == STT_FUNC || type == STT_GNU_IFUNC || (type == STT_NOTYPE && symbol.st_size > 0));
}

}  // namespace

std::string SymbolSections::string_at(const ReadAt& read, std::uint64_t offset) const {
  std::string text;
  for (std::size_t size = 256; offset < strings_size; size *= 4) {
    text.resize(std::min<std::uint64_t>(size, strings_size - offset));
    if (!read(text.data(), strings + offset, text.size())) return {};
    const std::size_t end = text.find('\0');
    if (end != std::string::npos || size >= kMaxSymbolLength) return text.substr(0, end);
  }
  return text;
}

SymbolTable::SymbolTable(const ReadAt& read, const SymbolSections& sections) : sections_(sections) {
  constexpr std::uint64_t kSymbolsPerRead = 2048;
  const std::uint64_t count = std::min(sections.count, kMaxSymbols);
  std::vector<Elf64_Sym> batch;
  for (std::uint64_t done = 0; done < count; done += batch.size()) {
    batch.resize(std::min(count - done, kSymbolsPerRead));
    if (!read(batch.data(), sections.symbols + done * sizeof batch[0],
              batch.size() * sizeof batch[0])) {
      break;
    }
    for (const Elf64_Sym& symbol : batch) {
      if (!is_function(symbol)) continue;
      functions_.push_back({.start = symbol.st_value,
                            .name = symbol.st_name,
                            .size = static_cast<std::uint32_t>(symbol.st_size) & 0x7fffffffU,
                            .is_local = ELF64_ST_BIND(symbol.st_info) == STB_LOCAL});
    }
  }
  functions_.shrink_to_fit();
  std::ranges::sort(functions_, {}, &Function::start);
}

std::optional<std::uint64_t> SymbolTable::start_of(std::uint64_t address,
                                                   std::uint64_t unwind_start) const {
  auto at = std::ranges::upper_bound(functions_, address, {}, &Function::start);
  for (int i = 0; i < kMaxOverlappingSymbols && at != functions_.begin(); ++i) {
    --at;
    if (address - at->start < at->size || (at->size == 0 && at->start == unwind_start))
      return at->start;
  }
  return std::nullopt;
}

std::string SymbolTable::name_at(const ReadAt& read, std::uint64_t start) const {
  // The least is the best: "malloc" before "__libc_malloc", and that before "__GI___libc_malloc".
  using Rank = std::tuple<bool, std::size_t, std::size_t, std::string>;
  std::optional<Rank> best;
  auto at = std::ranges::lower_bound(functions_, start, {}, &Function::start);
  for (int i = 0; i < kMaxOverlappingSymbols && at != functions_.end() && at->start == start;
       ++i, ++at) {
    const std::string name = sections_.string_at(read, at->name);
    Rank rank(at->is_local != 0, name.find_first_not_of('_'), name.size(), name);
    if (!name.empty() && (!best || rank < *best)) best = std::move(rank);
  }
  return best ? std::get<std::string>(*best) : "";
}

}  // namespace jfr::detail::unwind

#include "unwind/object_symbols.hpp"

#include <array>
#include <charconv>

#include "os/mapped_file.hpp"
#include "unwind/instructions.hpp"
#include "unwind/names.hpp"

namespace jfr::detail::unwind {

ObjectSymbols::ObjectSymbols(Memory& memory, const LoadedObject& object,
                             const std::string& debug_folder)
    : object_(object), dynamic_(memory, object), exported_(reader_of(memory), dynamic_.symbols()) {
  const os::MappedFile mapped = os::file_mapped_at(object.extent.start);
  const std::string& path = mapped.path.empty() ? object.name : mapped.path;
  library_ = path.empty() ? "[program]" : path.substr(path.rfind('/') + 1);

  // Without a build id, nothing shows that a new file at the path is the same as the deleted one.
  const std::string& id = object.build_id;
  if ((!mapped.deleted || !id.empty()) && path.starts_with('/') && load_full_table(path)) return;
  if (mapped.deleted && object.name.empty() && load_full_table(os::kOwnProgramPath)) return;
  if (id.size() > 2)
    load_full_table(debug_folder + "/.build-id/" + id.substr(0, 2) + '/' + id.substr(2) + ".debug");
}

bool ObjectSymbols::load_full_table(const std::string& path) {
  const ElfFile file(path);
  const std::optional<SymbolSections> sections = file.full_symbol_table();
  if (!sections || file.build_id() != object_.build_id) return false;
  full_ = SymbolTable(file.reader(), *sections);
  full_path_ = path;
  full_identity_ = file.identity();
  return true;
}

std::string ObjectSymbols::symbol_at(Memory& memory, std::uint64_t offset,
                                     std::uint64_t unwind_start) const {
  if (const auto start = full_.start_of(offset, unwind_start)) {
    const ElfFile file(full_path_);
    if (file.identity() == full_identity_) return full_.name_at(file.reader(), *start);
  }
  const auto start = exported_.start_of(offset, unwind_start);
  return start ? exported_.name_at(reader_of(memory), *start) : "";
}

std::optional<std::uintptr_t> ObjectSymbols::symbol_start(std::uintptr_t address) const {
  const std::uint64_t offset = address - object_.bias;
  std::optional<std::uint64_t> start = full_.start_of(offset, offset);
  if (!start) start = exported_.start_of(offset, offset);
  return start ? std::optional(object_.bias + *start) : std::nullopt;
}

std::string ObjectSymbols::function_at(Memory& memory, std::uintptr_t address) const {
  const std::uint64_t offset = address - object_.bias;
  std::string symbol = symbol_at(memory, offset, offset);
  if (!symbol.empty()) return readable_name(symbol);

  if (const std::uintptr_t slot = slot_of_linker_stub(memory, address); slot != 0) {
    symbol = dynamic_.symbol_in_slot(memory, slot);
    if (!symbol.empty()) return readable_name(symbol) + "@plt";
  }
  const std::uintptr_t function = function_start(memory, object_.index, address);
  const std::uint64_t start = function == 0 ? offset : function - object_.bias;
  symbol = symbol_at(memory, offset, start);
  if (!symbol.empty()) return readable_name(symbol);

  std::array<char, 16> digits{};
  char* const end = std::to_chars(digits.data(), digits.data() + digits.size(), start, 16).ptr;
  const std::string name = "0x" + std::string(digits.data(), end);
  return object_.build_id.empty() ? name : name + " (build id " + object_.build_id + ')';
}

}  // namespace jfr::detail::unwind

#include "unwind/symbols.hpp"

#include <cxxabi.h>
#include <dwarf.h>
#include <elfutils/libdwfl.h>
#include <fcntl.h>
#include <link.h>
#include <unistd.h>

#include <array>
#include <cstdlib>
#include <string_view>
#include <utility>

#include "os/registers.hpp"

namespace jfr::detail::unwind {
namespace {

constexpr std::size_t kMaxCachedAddresses = 32768;
constexpr std::size_t kMaxFunctionName = 512;

// DWARF's numbers.
constexpr int kLinkRegister = 30;
constexpr int kStackPointer = 7;

struct FreeMemory {
  void operator()(void* memory) const { std::free(memory); }
};

// libdw opens files that a child of the host would inherit.
template <auto Find, class... Arguments>
int without_inheritance(Arguments... arguments) {
  const int descriptor = Find(arguments...);
  if (descriptor >= 0) ::fcntl(descriptor, F_SETFD, FD_CLOEXEC);
  return descriptor;
}

// Debug files are looked for by build id alone. The standard search may ask a server for them.
constexpr Dwfl_Callbacks kCallbacks = {
    .find_elf = without_inheritance<dwfl_linux_proc_find_elf>,
    .find_debuginfo = without_inheritance<dwfl_build_id_find_debuginfo>,
    .section_address = nullptr,
    .debuginfo_path = nullptr};

std::uint64_t count_loader_changes() {
  std::uint64_t changes = 0;
  ::dl_iterate_phdr(
      [](dl_phdr_info* info, std::size_t, void* out) {
        *static_cast<std::uint64_t*>(out) = info->dlpi_adds + info->dlpi_subs;
        return 1;
      },
      &changes);
  return changes;
}

// Readers add parentheses of their own.
std::string_view without_parameters(std::string_view name) {
  int open = 0;
  for (std::size_t at = name.rfind(')') + 1; at-- > 0;) {
    open += (name[at] == ')' ? 1 : 0) - (name[at] == '(' ? 1 : 0);
    if (open == 0) return name.substr(0, at);
  }
  return name;
}

// A suffix such as ".isra.0", ".cold" or "@GLIBC_2.34" marks a copy or a part of one function.
std::string readable_name(std::string_view symbol) {
  std::string name(symbol.substr(0, symbol.find_first_of(".@", 1)));
  if (name.starts_with("_Z")) {
    const std::unique_ptr<char, FreeMemory> plain(
        abi::__cxa_demangle(name.c_str(), nullptr, nullptr, nullptr));
    if (plain) name = without_parameters(plain.get());
  }
  return name.substr(0, kMaxFunctionName);
}

Symbols::Place look_up(Dwfl_Module* module, std::uintptr_t address) {
  if (module == nullptr) return {};
  const std::string_view path =
      dwfl_module_info(module, nullptr, nullptr, nullptr, nullptr, nullptr, nullptr, nullptr);
  Symbols::Place place{std::string(path.substr(path.rfind('/') + 1)), {}};
  GElf_Off offset = 0;
  GElf_Sym symbol{};
  const char* const name =
      dwfl_module_addrinfo(module, address, &offset, &symbol, nullptr, nullptr, nullptr);
  if (name != nullptr && offset < symbol.st_size && GELF_ST_TYPE(symbol.st_info) != STT_OBJECT)
    place.function = readable_name(name);
  return place;
}

int slot_by_unwind_table(Dwfl_Module* module, std::uintptr_t address) {
  Dwarf_Addr bias = 0;
  Dwarf_CFI* const table = module == nullptr ? nullptr : dwfl_module_eh_cfi(module, &bias);
  Dwarf_Frame* row = nullptr;
  if (table == nullptr || dwarf_cfi_addrframe(table, address - bias, &row) != 0)
    return Symbols::kHasOwnFrame;
  const std::unique_ptr<Dwarf_Frame, FreeMemory> owner(row);
  Dwarf_Op* rule = nullptr;
  std::size_t length = 0;
  if (os::kHasLinkRegister) {
    std::array<Dwarf_Op, 3> room{};
    const bool unsaved =
        dwarf_frame_register(row, kLinkRegister, room.data(), &rule, &length) == 0 && length == 0;
    return unsaved ? 0 : Symbols::kHasOwnFrame;
  }
  // The return address is just under the frame's base.
  const bool from_sp = dwarf_frame_cfa(row, &rule, &length) == 0 && length == 1 &&
                       rule->atom == DW_OP_bregx && rule->number == kStackPointer;
  return from_sp ? static_cast<int>(rule->number2 / sizeof address) - 1 : Symbols::kHasOwnFrame;
}

}  // namespace

void Symbols::End::operator()(Dwfl* session) const { dwfl_end(session); }

void Symbols::refresh() {
  const std::uint64_t changes = count_loader_changes();
  const bool stale = std::exchange(loader_changes_, changes) != changes || !session_;
  if (stale || places_.size() > kMaxCachedAddresses) {
    places_.clear();
    return_slots_.clear();
  }
  if (!stale) return;
  if (!session_) session_.reset(dwfl_begin(&kCallbacks));
  if (!session_) return;
  dwfl_report_begin(session_.get());
  dwfl_linux_proc_report(session_.get(), ::getpid());
  dwfl_report_end(session_.get(), nullptr, nullptr);
}

const Symbols::Place& Symbols::place_of(std::uintptr_t address) {
  if (const auto found = places_.find(address); found != places_.end()) return found->second;
  Place place = look_up(dwfl_addrmodule(session_.get(), address), address);
  return places_.emplace(address, std::move(place)).first->second;
}

int Symbols::return_slot(std::uintptr_t address) {
  const auto [entry, added] = return_slots_.try_emplace(address);
  if (added)
    entry->second = slot_by_unwind_table(dwfl_addrmodule(session_.get(), address), address);
  return entry->second;
}

}  // namespace jfr::detail::unwind

#include "unwind/loaded_objects.hpp"

#include <link.h>

#include <algorithm>
#include <cstring>
#include <exception>

namespace jfr::detail::unwind {
namespace {

// Even the headers of a loaded object raise SIGBUS if its file has been cut short.
LoadedObject describe_object(Memory& memory, const dl_phdr_info& info) {
  std::vector<Elf64_Phdr> headers(info.dlpi_phnum);
  memory.copy(headers.data(), reinterpret_cast<std::uintptr_t>(info.dlpi_phdr),
              headers.size() * sizeof(Elf64_Phdr));
  LoadedObject object;
  object.name = info.dlpi_name == nullptr ? "" : info.dlpi_name;
  object.bias = info.dlpi_addr;
  for (const Elf64_Phdr& header : headers) {
    const LoadedObject::Segment segment = {.start = object.bias + header.p_vaddr,
                                           .end = object.bias + header.p_vaddr + header.p_memsz};
    if (header.p_type == PT_LOAD) {  // These are in the order of their addresses.
      object.extent = {object.extent.end == 0 ? segment.start : object.extent.start, segment.end};
      if ((header.p_flags & PF_X) != 0) object.code.push_back(segment);
    } else if (header.p_type == PT_DYNAMIC) {
      object.dynamic = segment;
    } else if (header.p_type == PT_GNU_EH_FRAME) {
      object.index = fde_index_at(memory, segment.start, header.p_memsz);
    } else if (header.p_type == PT_NOTE && object.build_id.empty()) {
      std::vector<std::uint8_t> notes(std::min<std::size_t>(header.p_memsz, kMaxNotesSize));
      memory.copy(notes.data(), segment.start, notes.size());
      object.build_id = build_id_in(notes, header.p_align);
    }
  }
  return object;
}

}  // namespace

std::vector<LoadedObject> loaded_objects() {
  struct Listing {
    Memory memory{os::StackRange{}};
    std::vector<LoadedObject> objects;
    std::exception_ptr failure;  // It must not pass through the dynamic linker, which holds a lock.
  } listing;
  ::dl_iterate_phdr(
      [](dl_phdr_info* info, std::size_t, void* out) {
        Listing& list = *static_cast<Listing*>(out);
        try {
          list.objects.push_back(describe_object(list.memory, *info));
        } catch (...) {
          list.failure = std::current_exception();
        }
        return list.failure ? 1 : 0;
      },
      &listing);
  if (listing.failure) std::rethrow_exception(listing.failure);
  return std::move(listing.objects);
}

LoaderCounts loader_counts() {
  LoaderCounts counts;
  ::dl_iterate_phdr(
      [](dl_phdr_info* info, std::size_t, void* out) {
        *static_cast<LoaderCounts*>(out) = {.loads = info->dlpi_adds, .unloads = info->dlpi_subs};
        return 1;
      },
      &counts);
  return counts;
}

std::string build_id_in(std::span<const std::uint8_t> notes, std::size_t alignment) {
  const std::size_t step = alignment == 8 ? 8 : 4;
  const auto aligned = [&](std::size_t size) { return (size + step - 1) / step * step; };
  for (Elf64_Nhdr note{}; notes.size() >= sizeof note;) {
    std::memcpy(&note, notes.data(), sizeof note);
    const std::size_t contents = aligned(sizeof note + note.n_namesz);
    if (contents + note.n_descsz > notes.size()) break;
    if (note.n_type == NT_GNU_BUILD_ID && note.n_namesz == sizeof ELF_NOTE_GNU &&
        std::memcmp(&notes[sizeof note], ELF_NOTE_GNU, sizeof ELF_NOTE_GNU) == 0) {
      constexpr std::string_view kDigits = "0123456789abcdef";
      std::string id;
      for (const std::uint8_t byte : notes.subspan(contents, note.n_descsz))
        id += {kDigits[byte / 16], kDigits[byte % 16]};
      return id;
    }
    notes = notes.subspan(std::min(aligned(contents + note.n_descsz), notes.size()));
  }
  return {};
}

}  // namespace jfr::detail::unwind

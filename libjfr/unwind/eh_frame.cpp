#include "unwind/eh_frame.hpp"

#include <array>

#include "os/registers.hpp"
#include "unwind/cfi_program.hpp"
#include "unwind/dwarf_reader.hpp"

namespace jfr::detail::unwind {
namespace {

/// The start of .eh_frame_hdr as linkers write it. The entries follow, sorted by function.
struct IndexHeader {
  std::array<std::uint8_t, 4> version_and_encodings;
  std::int32_t eh_frame;
  std::uint32_t count;
};

/// Both are offsets from the header.
struct IndexEntry {
  std::int32_t function;
  std::int32_t fde;
};

/// It bounds the time spent on what is no longer an FDE, because its library has been replaced.
constexpr std::uint64_t kMaxRecordSize = 1 << 18;

// The FDE of the last function that starts at or before `address`.
Lookup search_index(Memory& memory, const FdeIndex& index, std::uintptr_t address,
                    std::uintptr_t& fde) noexcept {
  const auto wanted = static_cast<std::int64_t>(address - index.header);
  const std::uintptr_t entries = index.header + sizeof(IndexHeader);
  // The last steps take one read, which matters when each is a system call.
  std::array<IndexEntry, 32> last{};
  std::size_t first = 0;
  std::size_t count = index.count;
  while (count > last.size()) {
    const std::size_t half = count / 2;
    IndexEntry middle{};
    if (!memory.try_copy(&middle, entries + (first + half) * sizeof middle, sizeof middle))
      return Lookup::unreadable;
    if (middle.function <= wanted) first += half;
    count = middle.function <= wanted ? count - half : half;
  }
  if (!memory.try_copy(last.data(), entries + first * sizeof last[0], count * sizeof last[0]))
    return Lookup::unreadable;
  while (count > 0 && last[count - 1].function > wanted) --count;
  if (count == 0) return Lookup::not_covered;
  fde = index.header + static_cast<std::uintptr_t>(last[count - 1].fde);
  return Lookup::found;
}

/// An FDE and its CIE. After find(), the two readers stand at their instructions.
struct FunctionRecord {
  explicit FunctionRecord(Memory& from) noexcept : memory(from), cie(from, 0, 0), fde(from, 0, 0) {}

  Lookup find(const FdeIndex& index, std::uintptr_t address) noexcept {
    std::uintptr_t record = 0;
    const Lookup listed = search_index(memory, index, address, record);
    if (listed != Lookup::found) return listed;
    open(fde, record);
    const std::uintptr_t link = fde.position();
    open(cie, link - fde.unsigned_fixed(4));
    read_common_information();
    start = fde.address(common.address_encoding);
    const std::uint64_t size = fde.number(common.address_encoding);
    if (common.has_augmentation_data) fde.skip_block();
    if (cie.failed() || fde.failed()) return Lookup::unreadable;
    return address - start < size ? Lookup::found : Lookup::not_covered;
  }

  static void open(DwarfReader& reader, std::uintptr_t record) noexcept {
    reader.set_end(record + 4);
    reader.set_position(record);
    const std::uint64_t size = reader.unsigned_fixed(4);
    if (size > kMaxRecordSize) reader.fail();
    reader.set_end(reader.position() + size);
  }

  void read_common_information() noexcept {
    const std::uint64_t id = cie.unsigned_fixed(4);
    const std::uint8_t version = cie.byte();
    if (id != 0 || (version != 1 && version != 3)) return cie.fail();
    std::array<std::uint8_t, 8> letters{};
    for (std::size_t count = 0; (letters[count] = cie.byte()) != 0;) {
      if (++count == letters.size()) return cie.fail();
    }
    common.code_alignment = cie.unsigned_leb();
    common.data_alignment = cie.signed_leb();
    common.return_register = version == 1 ? cie.byte() : cie.unsigned_leb();
    if (letters[0] == 0) return;
    if (letters[0] != 'z') return cie.fail();

    // Each letter of the augmentation string announces a field of the augmentation data.
    common.has_augmentation_data = true;
    const std::uint64_t size = cie.unsigned_leb();
    const std::uintptr_t end = cie.position() + size;
    for (const std::uint8_t letter : letters) {
      if (letter == 'R') common.address_encoding = cie.byte();
      if (letter == 'L') cie.byte();              // the encoding of exception tables
      if (letter == 'P') cie.number(cie.byte());  // the personality routine
      if (letter == 'S') common.is_signal_frame = true;
    }
    cie.set_position(end);
  }

  Memory& memory;
  DwarfReader cie;
  DwarfReader fde;
  CommonInformation common;
  std::uintptr_t start = 0;
};

}  // namespace

FdeIndex fde_index_at(Memory& memory, std::uintptr_t header, std::size_t size) noexcept {
  // Version 1, a pc-relative pointer of 4 bytes, a count of 4 bytes, and entries as above.
  constexpr std::array<std::uint8_t, 4> kUsualForm = {1, 0x1b, 0x03, 0x3b};
  IndexHeader start{};
  if (size < sizeof start || !memory.try_copy(&start, header, sizeof start)) return {};
  if (start.version_and_encodings != kUsualForm ||
      start.count > (size - sizeof start) / sizeof(IndexEntry)) {
    return {};
  }
  return {.header = header, .count = start.count};
}

Lookup find_rule(Memory& memory, const FdeIndex& index, std::uintptr_t address,
                 FrameRule& rule) noexcept {
  FunctionRecord record(memory);
  const Lookup lookup = record.find(index, address);
  if (lookup != Lookup::found) return lookup;
  if (record.common.is_signal_frame) {
    rule = {.cfa = FrameRule::Cfa::signal_frame};
    return Lookup::found;
  }
  CfiProgram program(record.common, record.start, address);
  if (!program.run(record.cie) || !program.run(record.fde)) return Lookup::unreadable;
  rule = program.rule();
  // "Unchanged" means the link register, unless the CIE has named another one.
  if (rule.return_address == FrameRule::Saved::unchanged &&
      record.common.return_register != os::kDwarfReturnAddress) {
    rule.return_address = FrameRule::Saved::unknown;
  }
  return Lookup::found;
}

std::uintptr_t function_start(Memory& memory, const FdeIndex& index,
                              std::uintptr_t address) noexcept {
  FunctionRecord record(memory);
  return record.find(index, address) == Lookup::found ? record.start : 0;
}

}  // namespace jfr::detail::unwind

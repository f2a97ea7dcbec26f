#include "jvm/hotspot/continuations.hpp"

#include <algorithm>
#include <bit>

#include "jvm/hotspot/methods.hpp"

namespace jfr::detail::hotspot {
namespace {

constexpr std::string_view kVirtualContinuation = "java/lang/VirtualThread$VThreadContinuation";
constexpr std::string_view kPlainContinuation = "jdk/internal/vm/Continuation";
constexpr std::string_view kChunkClass = "jdk/internal/vm/StackChunk";

// With compact object headers, the class is in the top bits of the mark word.
constexpr unsigned kClassShiftInMarkWord = 42;

// No table has the field, but the return barrier starts by loading it: mov rsp, [r15 + OFFSET].
Address find_entry_offset(unwind::Memory& memory, const ContinuationFacts::Stub& barrier) {
  for (Address at = barrier.begin; at + 7 <= barrier.end; ++at) {
    if ((memory.read<std::uint32_t>(at) & 0xFFFFFF) == 0xA78B49)
      return memory.read<std::uint32_t>(at + 3);
  }
  return 0;
}

// Generational ZGC keeps a colour in the low bits. One of bits 12 to 15 is set, and the address
// starts right above it.
Address without_colour(Address reference) noexcept {
  const Address remapped = reference >> 12 & 0xF;
  return remapped == 0 ? 0 : reference >> (13 + std::countr_zero(remapped));
}

}  // namespace

Continuations::Continuations(const Layout& layout, const VmStructs& structs,
                             const ContinuationFacts& facts, unwind::Memory& memory)
    : layout_(layout),
      facts_(facts),
      entry_offset_(find_entry_offset(memory, facts.return_barrier)),
      collecting_(
          structs.field({"CollectedHeap::_is_stw_gc_active", "CollectedHeap::_is_gc_active"})) {
  if (entry_offset_ == 0) return;
  const auto value = [&](std::initializer_list<std::string_view> names) {
    const VmField field = structs.field(names);
    return field ? field.distance(memory) : 0;
  };
  heap_ = layout.collected_heap.pointer(memory);
  reference_base_ = value({"CompressedOops::_base", "CompressedOops::_narrow_oop._base"});
  reference_shift_ = value({"CompressedOops::_shift", "CompressedOops::_narrow_oop._shift"}) % 32;
  class_base_ =
      value({"CompressedKlassPointers::_base", "CompressedKlassPointers::_narrow_klass._base"});
  class_shift_ =
      value({"CompressedKlassPointers::_shift", "CompressedKlassPointers::_narrow_klass._shift"}) %
      32;
  // The older ZGC maps the heap once for each colour, so its references work as plain addresses.
  if (structs.flag("UseZGC") && (layout.jdk >= 24 || structs.flag("ZGenerational")))
    references_ = References::coloured;
  if (structs.flag("UseCompressedOops")) references_ = References::compressed;
  if (structs.flag("UseCompressedClassPointers")) classes_ = Classes::compressed;
  if (structs.flag("UseCompactObjectHeaders")) classes_ = Classes::in_mark_word;
}

bool Continuations::is_thawing(Address pc) const noexcept {
  const auto holds = [pc](const ContinuationFacts::Stub& stub) {
    return pc >= stub.begin && pc < stub.end;
  };
  return holds(facts_.return_barrier) || std::ranges::any_of(facts_.other_stubs, holds);
}

Address Continuations::entry_of(unwind::Memory& memory, Address java_thread) const noexcept {
  return entry_offset_ == 0 || java_thread == 0 ? 0 : memory.word(java_thread + entry_offset_);
}

Address Continuations::reference_at(unwind::Memory& memory, Address field) const noexcept {
  if (references_ == References::plain) return memory.word(field);
  if (references_ == References::coloured) return without_colour(memory.word(field));
  const Address narrow = memory.read<std::uint32_t>(field);
  return narrow == 0 ? 0 : reference_base_ + (narrow << reference_shift_);
}

Address Continuations::class_of(unwind::Memory& memory, Address object) const noexcept {
  if (classes_ == Classes::plain) return memory.word(object + kWord);
  const Address narrow = classes_ == Classes::compressed
                             ? memory.read<std::uint32_t>(object + kWord)
                             : memory.word(object) >> kClassShiftInMarkWord;
  return class_base_ + (narrow << class_shift_);
}

// Which word of the entry holds the continuation differs between builds, so its class decides.
Address Continuations::continuation_named(unwind::Memory& memory, Address entry,
                                          std::string_view name) const noexcept {
  for (const Address word : {2 * kWord, kWord}) {
    const Address object = memory.word(entry + word);
    if (object == 0) continue;
    const Address symbol = layout_.class_name.pointer(memory, class_of(memory, object));
    if (VmText::of_symbol(layout_, memory, symbol).equals(memory, name)) return object;
  }
  return 0;
}

bool Continuations::is_plain(unwind::Memory& memory, Address entry) const noexcept {
  return continuation_named(memory, entry, kPlainContinuation) != 0;
}

Address Continuations::first_chunk(unwind::Memory& memory, Address entry) const noexcept {
  const Address continuation = continuation_named(memory, entry, kVirtualContinuation);
  return continuation == 0 || facts_.tail == 0 ? 0
                                               : reference_at(memory, continuation + facts_.tail);
}

std::optional<Continuations::Chunk> Continuations::read_chunk(unwind::Memory& memory,
                                                              Address object) const noexcept {
  const Address type = class_of(memory, object);
  if (!VmText::of_symbol(layout_, memory, layout_.class_name.pointer(memory, type))
           .equals(memory, kChunkClass))
    return std::nullopt;
  const auto words = [&](Address field) -> Address {
    return memory.read<std::uint32_t>(object + field);
  };
  const Address size = words(facts_.size);
  const Address bottom =
      facts_.bottom != 0 ? words(facts_.bottom) : size - words(facts_.argument_size);
  const Address sp = words(facts_.sp);
  if (sp > size || bottom > size) return std::nullopt;
  // The frames follow the object's fields. The low bits of an instance's size are flags.
  const Address stack = object + layout_.class_layout.distance(memory, type) / kWord * kWord;
  return Chunk{stack + sp * kWord, stack + bottom * kWord,
               reference_at(memory, object + facts_.parent)};
}

std::optional<std::int64_t> Continuations::collection_count(unwind::Memory& memory) const noexcept {
  if (!collecting_ || memory.read<std::uint8_t>(heap_ + collecting_.offset) != 0)
    return std::nullopt;
  return layout_.heap_collections.number(memory, heap_);
}

}  // namespace jfr::detail::hotspot

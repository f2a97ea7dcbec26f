#include "jvm/hotspot/code_cache.hpp"

#include <algorithm>
#include <bit>

namespace jfr::detail::hotspot {
namespace {

constexpr std::uint8_t kFreeSegment = 0xFF;
// More than the compilers ever inline. It ends the loops over a chain of scopes that is garbage.
constexpr int kMaxInlineDepth = 256;

// The first eight bytes of the names that the blobs of compiled and of native methods have.
constexpr auto kCompiledName = std::bit_cast<Address>(std::to_array("nmethod"));
constexpr auto kNativeName =
    std::bit_cast<Address>(std::array{'n', 'a', 't', 'i', 'v', 'e', ' ', 'n'});

}  // namespace

CodeCache::CodeCache(const Layout& layout, unwind::Memory& memory) : layout_(layout) {
  Address pointers = layout.single_heap.offset;
  heap_count_ = 1;
  if (layout.heap_list) {
    const Address list = layout.heap_list.pointer(memory);
    pointers = layout.heap_list_data.pointer(memory, list);
    heap_count_ = std::min(layout.heap_list_length.distance(memory, list), heaps_.size());
  }
  for (std::size_t i = 0; i < heap_count_; ++i) {
    const Address heap = memory.word(pointers + i * kWord);
    const Address space = heap + layout.heap_memory.offset;
    heaps_[i] = {
        .low = layout.space_low.pointer(memory, space),
        .limit = layout.space_limit.pointer(memory, space),
        .committed_end = space + layout.space_high.offset,
        .segment_map = layout.space_low.pointer(memory, heap + layout.heap_segment_map.offset),
        .segment_shift = layout.heap_segment_shift.distance(memory, heap) % 32};
  }
}

// A heap is divided into segments. Its map has a byte for each, which says how many segments to
// go back toward the start of the block.
Blob CodeCache::find(unwind::Memory& memory, Address pc) const noexcept {
  const Heap* const heap = heap_of(pc);
  if (heap == nullptr || pc >= memory.word(heap->committed_end)) return {};
  Address segment = (pc - heap->low) >> heap->segment_shift;
  while (const auto back = memory.read<std::uint8_t>(heap->segment_map + segment)) {
    if (back == kFreeSegment || back > segment) return {};
    segment -= back;
  }
  const Address block = heap->low + (segment << heap->segment_shift);
  if (memory.read<std::uint8_t>(block + layout_.block_used.offset) == 0) return {};

  const Address address = block + layout_.block_header_size;
  const Address name = memory.word(layout_.blob_name.pointer(memory, address));
  const std::int64_t words =
      std::max<std::int64_t>(layout_.blob_frame_words.number(memory, address), 0);
  const Blob blob{.address = address,
                  .end = address + layout_.blob_size.distance(memory, address),
                  .frame_size = static_cast<Address>(words) * kWord,
                  // The linkers of method handles are native methods with no frame, like stubs.
                  .is_method = (name == kCompiledName || name == kNativeName) && words > 0};
  return blob.contains(pc) ? blob : Blob();
}

bool CompiledMethod::is_deoptimization_handler(Address pc) const noexcept {
  return pc == layout_.deoptimization_handler.in(memory_, blob_) ||
         pc == layout_.method_handle_deoptimization_handler.in(memory_, blob_);
}

Address CompiledMethod::original_pc(Address sp) const noexcept {
  return memory_.word(sp + layout_.nmethod_original_pc.distance(memory_, blob_));
}

CompiledMethod::Description CompiledMethod::describe(Address pc) const noexcept {
  const auto wanted = static_cast<std::int64_t>(pc - layout_.code_start.in(memory_, blob_));
  const Address first = layout_.pc_descriptions.in(memory_, blob_);
  const Address end = layout_.pc_descriptions_end.in(memory_, blob_);
  if (end <= first) return {};
  const Address size = layout_.pc_description_size;
  Address low = 0;
  for (Address high = (end - first) / size; low < high;) {
    const Address middle = low + (high - low) / 2;
    if (layout_.pc_offset.number(memory_, first + middle * size) < wanted)
      low = middle + 1;
    else
      high = middle;
  }
  const Address found = first + low * size;
  if (found >= end) return {};
  const auto scope_of = [&](Address description) {
    return static_cast<std::uint32_t>(layout_.pc_scope.number(memory_, description));
  };
  const auto distance = static_cast<Address>(layout_.pc_offset.number(memory_, found) - wanted);
  return {.scope = scope_of(found),
          .exact = distance == 0,
          .end = pc + distance,
          .previous_scope = low == 0 ? 0 : scope_of(found - size)};
}

// A scope starts with its caller, its method as an index from 1, its bytecode index plus 1, and
// the place of its local variables, which is 0 if they are not described.
CompiledMethod::Scope CompiledMethod::scope(std::uint32_t offset) const noexcept {
  NumberReader in(layout_, memory_, layout_.scopes.in(memory_, blob_) + offset);
  const std::uint32_t caller = in.number();
  const Address index = in.number();
  const auto bytecode_index = static_cast<std::int32_t>(in.number() - 1);
  const bool has_locals = in.number() != 0;
  Address table = layout_.metadata.in(memory_, blob_);
  if (layout_.metadata_origin) table += layout_.metadata_origin.distance(memory_, blob_);
  return {index == 0 ? 0 : memory_.word(table + (index - 1) * kWord), bytecode_index, caller,
          has_locals};
}

bool CompiledMethod::is_at_safepoint(const Description& place) const noexcept {
  std::uint32_t offset = place.scope;
  for (int depth = 0; offset != 0 && depth < kMaxInlineDepth; ++depth) {
    const Scope found = scope(offset);
    if (found.has_locals) return true;
    offset = found.caller;
  }
  return false;
}

std::uint32_t CompiledMethod::shared_scope(const Description& place) const noexcept {
  std::uint32_t next = place.scope;
  std::uint32_t previous = place.previous_scope;
  const int next_depth = depth_of(next);
  const int previous_depth = depth_of(previous);
  const int shared_depth = std::max(std::min(next_depth, previous_depth), 1);
  for (int depth = next_depth; depth > shared_depth; --depth) next = scope(next).caller;
  for (int depth = previous_depth; depth > shared_depth; --depth) previous = scope(previous).caller;

  // This goes outward, and the outermost difference decides.
  std::uint32_t shared = next;
  for (int depth = shared_depth; depth > 0 && previous != 0; --depth) {
    const Scope after = scope(next);
    const Scope before = scope(previous);
    if (after.method != before.method && depth > 1)
      shared = after.caller;
    else if (after.bytecode_index != before.bytecode_index)
      shared = next;
    next = after.caller;
    previous = before.caller;
  }
  return shared;
}

int CompiledMethod::depth_of(std::uint32_t offset) const noexcept {
  int depth = 0;
  for (; offset != 0 && depth < kMaxInlineDepth; ++depth) offset = scope(offset).caller;
  return depth;
}

}  // namespace jfr::detail::hotspot

// Where one JVM keeps everything that the stack walker reads.
#pragma once

#include <cstdint>

#include <jfr/result.hpp>

#include "jvm/hotspot/vm_structs.hpp"

namespace jfr::detail::hotspot {

/// The JDKs whose frames the walker knows. Some facts about frames are in no table, so a later JDK
/// is not trusted even if it has all the fields.
inline constexpr int kOldestJdk = 8;
inline constexpr int kNewestJdk = 25;

/// A place inside a code blob. Depending on the JDK, a field holds its address, or its distance
/// from the blob, or its distance from what another field points to.
struct BlobPlace {
  VmField base;      ///< A pointer. If the JVM lacks it, the base is the blob itself.
  VmField distance;  ///< If the JVM lacks it, the distance is 0.

  Address in(unwind::Memory& memory, Address blob) const noexcept {
    return (base ? base.pointer(memory, blob) : blob) +
           (distance ? distance.distance(memory, blob) : 0);
  }
};

struct Layout {
  /// Fails with the name of what is missing or unknown.
  static Result<Layout> of(const VmStructs& structs, int jdk);

  int jdk = 0;

  // The code cache.
  VmField heap_list, heap_list_length, heap_list_data, single_heap;
  VmField heap_memory, heap_segment_map, heap_segment_shift, space_low, space_high, space_limit;
  VmField block_used;
  Address block_header_size = 0;

  // Code blobs, and among them compiled methods ("nmethods").
  VmField blob_name, blob_size, blob_frame_words, blob_frame_complete;
  BlobPlace code_start;
  VmField nmethod_method, nmethod_id, nmethod_original_pc;
  BlobPlace deoptimization_handler, method_handle_deoptimization_handler;
  BlobPlace pc_descriptions, pc_descriptions_end, scopes, metadata;
  /// In JDK 23 and 24, `metadata` counts from the blob's data, which starts here.
  VmField metadata_origin;
  Address pc_description_size = 0;
  VmField pc_offset, pc_scope;

  // The interpreter, and the stub through which native code calls Java.
  VmField interpreter_code, queue_buffer, queue_begin, queue_end;
  VmField codelet_size, codelet_description;
  VmField call_stub_return, call_wrapper_anchor;
  VmField thread_anchor, anchor_sp, anchor_pc, anchor_fp;
  VmField thread_trapped_pc;  ///< The address of the poll at which the thread last stopped.

  // The frames that a deoptimization is rebuilding.
  VmField thread_unpacked, unpacked_count, unpacked_method, unpacked_bytecode_index;
  Address unpacked_first = 0;
  Address unpacked_size = 0;

  // From a method to its names and lines.
  VmField method_const_part, method_access;
  VmField const_pool, const_words, const_flags, const_code_size, const_name, const_descriptor;
  Address const_header_size = 0;
  std::int64_t has_lines_flag = 0;
  std::int64_t has_annotations_flag = 0;
  VmField pool_class, pool_length, pool_tags;
  Address pool_header_size = 0;
  VmField class_name, class_pool, class_layout, symbol_length, symbol_text;
  VmField collected_heap, heap_collections;
};

/// Decodes HotSpot's variable-length integers ("UNSIGNED5"). Signal-safe.
class NumberReader {
 public:
  NumberReader(const Layout& layout, unwind::Memory& memory, Address at) noexcept
      : memory_(memory), at_(at), bias_(layout.jdk >= 20 ? 1 : 0) {}

  std::uint8_t byte() noexcept { return memory_.read<std::uint8_t>(at_++); }
  /// Each byte counts 64 times as much as the one before, and a byte below 192 is the last. From
  /// JDK 20 on, bytes are stored one higher, so that none is 0.
  std::uint32_t number() noexcept {
    std::uint32_t sum = 0;
    for (unsigned shift = 0; shift <= 24; shift += 6) {
      const std::uint32_t next = byte();
      sum += (next - bias_) << shift;
      if (next < 192) break;
    }
    return sum;
  }
  /// The sign is in the lowest bit.
  std::int32_t signed_number() noexcept {
    const std::uint32_t folded = number();
    return static_cast<std::int32_t>((folded >> 1) ^ (0 - (folded & 1)));
  }

 private:
  unwind::Memory& memory_;
  Address at_;
  std::uint32_t bias_;
};

}  // namespace jfr::detail::hotspot

// Finds the code blob that holds an address, and reads a compiled method's debug information.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

#include "jvm/hotspot/layout.hpp"

namespace jfr::detail::hotspot {

/// A piece of generated code: a compiled method, or one or more stubs.
struct Blob {
  Address address = 0;  ///< 0 if there is none.
  Address end = 0;
  /// In bytes, with the return address. It is 0 if the code has no frame of a fixed size.
  Address frame_size = 0;
  bool is_method = false;

  explicit operator bool() const noexcept { return address != 0; }
  bool contains(Address pc) const noexcept { return pc >= address && pc < end; }
};

/// All members but the constructor are signal-safe.
class CodeCache {
 public:
  /// The JVM has set up its code cache.
  CodeCache(const Layout& layout, unwind::Memory& memory);

  /// Whether the address is in the range that is reserved for generated code.
  bool contains(Address pc) const noexcept { return heap_of(pc) != nullptr; }
  Blob find(unwind::Memory& memory, Address pc) const noexcept;

 private:
  struct Heap {
    Address low = 0;
    Address limit = 0;
    Address committed_end = 0;  ///< The address of that field, which changes.
    Address segment_map = 0;
    Address segment_shift = 0;
  };

  const Heap* heap_of(Address pc) const noexcept {
    for (std::size_t i = 0; i < heap_count_; ++i) {
      if (pc >= heaps_[i].low && pc < heaps_[i].limit) return &heaps_[i];
    }
    return nullptr;
  }

  const Layout& layout_;
  std::array<Heap, 8> heaps_;
  std::size_t heap_count_ = 0;
};

/// A view of a blob that is a compiled method. Signal-safe.
class CompiledMethod {
 public:
  /// One method that is active at a place in the code. Inlining makes a chain of them.
  struct Scope {
    Address method = 0;
    std::int32_t bytecode_index = 0;
    std::uint32_t caller = 0;  ///< The scope into which this one is inlined, or 0.
    bool has_locals = false;   ///< Only a safepoint's scopes say where their variables are.
  };
  struct Description {
    std::uint32_t scope = 0;  ///< The innermost one, or 0 if the compiler recorded none.
    bool exact = false;       ///< It was recorded for just that address, as for every Java call.
    Address end = 0;          ///< The address that it was recorded for.
    std::uint32_t previous_scope = 0;  ///< That of the description before it, or 0.
  };

  CompiledMethod(const Layout& layout, unwind::Memory& memory, const Blob& blob) noexcept
      : layout_(layout), memory_(memory), blob_(blob.address) {}

  Address method() const noexcept { return layout_.nmethod_method.pointer(memory_, blob_); }
  /// Never used twice in a JVM, unlike the blob's address.
  std::uint32_t id() const noexcept {
    return static_cast<std::uint32_t>(layout_.nmethod_id.number(memory_, blob_));
  }
  /// Deoptimization makes a frame return to a handler, and keeps the real address in the frame.
  bool is_deoptimization_handler(Address pc) const noexcept;
  Address original_pc(Address sp) const noexcept;
  /// The first description at or after `pc`. Each covers the instructions that lead up to it.
  Description describe(Address pc) const noexcept;
  Scope scope(std::uint32_t offset) const noexcept;
  bool is_at_safepoint(const Description& place) const noexcept;
  /// The innermost of the description's scopes that the description before it is in too.
  std::uint32_t shared_scope(const Description& place) const noexcept;

 private:
  int depth_of(std::uint32_t offset) const noexcept;

  const Layout& layout_;
  unwind::Memory& memory_;
  Address blob_;
};

}  // namespace jfr::detail::hotspot

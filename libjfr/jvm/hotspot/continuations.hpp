// Finds the frames that a virtual thread has left in the Java heap.
//
// When a virtual thread yields, the JVM moves its frames into "stack chunks". When it runs again,
// only the innermost few come back to the carrier's stack. The outermost of those returns to a
// stub, the "return barrier", which fetches some more.
#pragma once

#include <array>
#include <cstdint>
#include <optional>

#include "jvm/hotspot/layout.hpp"

namespace jfr::detail::hotspot {

/// What only JNI and JVMTI can tell about continuations.
struct ContinuationFacts {
  struct Stub {
    Address begin = 0;
    Address end = 0;
  };
  Stub return_barrier;
  /// The other stubs that bring frames back.
  std::array<Stub, 2> other_stubs;

  /// The offsets of Java fields: Continuation.tail, and the others of StackChunk.
  Address tail = 0;
  Address parent = 0;
  Address size = 0;
  Address sp = 0;
  Address bottom = 0;  ///< Before JDK 23 a chunk may have `argument_size` instead.
  Address argument_size = 0;
};

/// All members but the constructor are signal-safe.
class Continuations {
 public:
  /// The frames of one stack chunk lie in [sp, end).
  struct Chunk {
    Address sp = 0;
    Address end = 0;
    Address parent = 0;  ///< The chunk with the next older frames, or 0.
  };

  /// For a JVM with no virtual threads, `facts` is empty, and nothing is ever found.
  Continuations(const Layout& layout, const VmStructs& structs, const ContinuationFacts& facts,
                unwind::Memory& memory);

  bool is_return_barrier(Address pc) const noexcept {
    return pc == facts_.return_barrier.begin && pc != 0;
  }
  /// These stubs copy frames from the heap to the stack, so neither copy is complete.
  bool is_thawing(Address pc) const noexcept;

  /// The place on the thread's stack where its current continuation was entered, or 0.
  Address entry_of(unwind::Memory& memory, Address java_thread) const noexcept;
  /// Whether it is certain that the continuation is not a virtual thread's.
  bool is_plain(unwind::Memory& memory, Address entry) const noexcept;
  /// The object with the youngest frames in the heap, or 0.
  Address first_chunk(unwind::Memory& memory, Address entry) const noexcept;
  /// Nothing if the object is no stack chunk, as after a collector has moved it.
  std::optional<Chunk> read_chunk(unwind::Memory& memory, Address object) const noexcept;
  /// Changes whenever a collection stops the world. Nothing while one does.
  std::optional<std::int64_t> collection_count(unwind::Memory& memory) const noexcept;

 private:
  enum class References : std::uint8_t { plain, compressed, coloured };
  enum class Classes : std::uint8_t { plain, compressed, in_mark_word };

  Address reference_at(unwind::Memory& memory, Address field) const noexcept;
  Address class_of(unwind::Memory& memory, Address object) const noexcept;
  Address continuation_named(unwind::Memory& memory, Address entry,
                             std::string_view name) const noexcept;

  const Layout& layout_;
  ContinuationFacts facts_;
  Address entry_offset_ = 0;  // in a JavaThread
  References references_ = References::plain;
  Classes classes_ = Classes::plain;
  Address reference_base_ = 0;
  Address reference_shift_ = 0;
  Address class_base_ = 0;
  Address class_shift_ = 0;
  Address heap_ = 0;
  VmField collecting_;
};

}  // namespace jfr::detail::hotspot

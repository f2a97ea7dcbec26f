// A frame as it lies in a request's queue, between the walk and the naming.
#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <span>

#include <jfr/walker.h>

#include "jvm/hotspot/vm_structs.hpp"

namespace jfr::detail::hotspot {

/// A copy of a method's names, which outlives the method. The three names follow it in memory, in
/// modified UTF-8 and each with a closing 0.
struct MethodNames {
  /// The methods at which a walk has to pay attention.
  enum class Landmark : std::uint8_t {
    none,
    virtual_thread,      ///< Any method of java.lang.VirtualThread and its nested classes.
    continuation_enter,  ///< The outermost frame of a virtual thread.
    continuation_run,    ///< The innermost frame of its carrier.
  };

  std::uint16_t class_size = 0;
  std::uint16_t name_size = 0;
  std::uint16_t descriptor_size = 0;
  std::uint16_t modifiers = 0;
  bool hidden = false;
  bool ascii = true;
  Landmark landmark = Landmark::none;

  const char* class_name() const noexcept { return reinterpret_cast<const char*>(this + 1); }
  const char* name() const noexcept { return class_name() + class_size + 1; }
  const char* descriptor() const noexcept { return name() + name_size + 1; }
};

struct RawFrame {
  enum class Kind : std::uint8_t {
    interpreted,
    compiled,
    inlined,
    java,     ///< A Java frame of which it is not known how it runs.
    stub,     ///< Code that the JVM generated and that is no method.
    native,   ///< Code in a library.
    missing,  ///< Stands for native frames that could not be unwound.
  };

  Kind kind = Kind::missing;
  std::uint8_t padding = 0;
  std::uint16_t bytecode_index = 0;
  std::int32_t line = -1;
  /// The MethodNames of a Java frame. For the other kinds, an address within the instruction.
  Address subject = 0;

  bool is_java() const noexcept { return kind <= Kind::java; }
  const MethodNames& method() const noexcept { return *std::bit_cast<const MethodNames*>(subject); }
};
static_assert(sizeof(RawFrame) == sizeof(jfr_raw_frame));

/// The recorder only stores raw frames, so a walker may put a type of its own in their place.
inline std::span<RawFrame> room_in(const jfr_capture& capture) noexcept {
  return {reinterpret_cast<RawFrame*>(capture.frames), capture.capacity};
}

}  // namespace jfr::detail::hotspot

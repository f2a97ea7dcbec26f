// Reads a Java method's names, lines and annotations from the JVM's memory. All is signal-safe.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>

#include "jvm/hotspot/layout.hpp"

namespace jfr::detail::hotspot {

inline constexpr std::uint16_t kNativeModifier = 0x100;

/// Text in the JVM's memory, in modified UTF-8.
struct VmText {
  Address address = 0;
  std::size_t size = 0;

  static VmText of_symbol(const Layout& layout, unwind::Memory& memory, Address symbol) noexcept;
  bool equals(unwind::Memory& memory, std::string_view text) const noexcept;
};

/// A view of what may be a Method. Nothing that it reads means anything unless is_sound().
class MethodView {
 public:
  MethodView(const Layout& layout, unwind::Memory& memory, Address method) noexcept;

  Address address() const noexcept { return method_; }
  /// Whether its structures point at one another as a real method's do.
  bool is_sound() const noexcept;

  VmText class_name() const noexcept;
  VmText name() const noexcept {
    return constant(layout_.const_name.distance(memory_, const_part_));
  }
  VmText descriptor() const noexcept {
    return constant(layout_.const_descriptor.distance(memory_, const_part_));
  }
  std::uint16_t modifiers() const noexcept;
  /// Whether it has one of the annotations by which the JDK keeps methods out of stack traces.
  bool has_hiding_annotation() const noexcept;

  Address code() const noexcept { return const_part_ + layout_.const_header_size; }
  Address code_size() const noexcept { return code_size_; }
  /// -1 if the class file has no line numbers.
  std::int32_t line_at(std::int32_t bytecode_index) const noexcept;

 private:
  bool has_flag(std::int64_t flag) const noexcept;
  bool is_text_constant(Address index) const noexcept;
  VmText constant(Address index) const noexcept;

  const Layout& layout_;
  unwind::Memory& memory_;
  Address method_;
  Address const_part_;
  Address pool_;
  Address code_size_;
};

}  // namespace jfr::detail::hotspot

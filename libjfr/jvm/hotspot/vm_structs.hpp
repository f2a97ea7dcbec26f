// Reads the tables in which HotSpot describes its own data structures to debuggers ("vmStructs").
#pragma once

#include <cstdint>
#include <initializer_list>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>

#include "unwind/guarded_memory.hpp"

namespace jfr::detail::hotspot {

using Address = std::uintptr_t;
inline constexpr Address kWord = sizeof(Address);

/// A field of one of the JVM's structures. Reading it is signal-safe.
struct VmField {
  /// From the start of the structure. For a static field it is the field's address.
  Address offset = 0;
  /// In bytes, if the field is an integer. It is 0 if this JVM does not have the field.
  std::uint8_t width = 0;
  bool is_signed = false;

  explicit operator bool() const noexcept { return width != 0; }
  Address pointer(unwind::Memory& memory, Address object = 0) const noexcept {
    return memory.word(object + offset);
  }
  std::int64_t number(unwind::Memory& memory, Address object = 0) const noexcept {
    const Address at = object + offset;
    if (width == 4) return memory.read<std::int32_t>(at);
    if (width == 2 && is_signed) return memory.read<std::int16_t>(at);
    if (width == 2) return memory.read<std::uint16_t>(at);
    return width == 1 ? memory.read<std::uint8_t>(at) : memory.read<std::int64_t>(at);
  }
  /// The value of a field that holds a size or an offset, ready to be added to an address.
  Address distance(unwind::Memory& memory, Address object = 0) const noexcept {
    return static_cast<Address>(number(memory, object));
  }
};

/// The tables of one JVM. They are all empty if the JVM is not HotSpot.
class VmStructs {
 public:
  /// `library` is the handle of libjvm, or null.
  explicit VmStructs(void* library);

  /// The first of these fields that exists. Each is written "Type::_field".
  VmField field(std::initializer_list<std::string_view> names) const;
  /// The size of a type in bytes, or 0.
  Address size_of(std::string_view type) const;
  std::optional<std::int64_t> constant(std::string_view name) const;
  /// The value of a boolean -XX option. It is false if there is no such option.
  bool flag(std::string_view name) const;

 private:
  std::unordered_map<std::string, VmField> fields_;
  std::unordered_map<std::string_view, Address> sizes_;
  std::unordered_map<std::string_view, std::int64_t> constants_;
};

}  // namespace jfr::detail::hotspot

#include "jvm/hotspot/methods.hpp"

#include <algorithm>
#include <array>
#include <cstring>

#include "jvm/hotspot/annotations.hpp"

namespace jfr::detail::hotspot {
namespace {

constexpr std::uint16_t kModifiersOfClassFiles = 0x1DFF;
constexpr std::uint8_t kUtf8Tag = 1;
// An array of bytes in the JVM's metadata has its length in an int, and then its elements.
constexpr Address kArrayHeader = 4;
constexpr std::uint8_t kLongLineEntry = 0xFF;
constexpr int kMaxLineEntries = 65536;

}  // namespace

VmText VmText::of_symbol(const Layout& layout, unwind::Memory& memory, Address symbol) noexcept {
  if (symbol == 0) return {};
  return {symbol + layout.symbol_text.offset,
          memory.read<std::uint16_t>(symbol + layout.symbol_length.offset)};
}

bool VmText::equals(unwind::Memory& memory, std::string_view text) const noexcept {
  if (size != text.size()) return false;
  std::array<char, 128> piece;  // NOLINT(cppcoreguidelines-pro-type-member-init): filled below
  for (std::size_t at = 0; at < size; at += piece.size()) {
    const std::size_t length = std::min(piece.size(), size - at);
    if (!memory.copy(piece.data(), address + at, length) ||
        std::memcmp(piece.data(), text.data() + at, length) != 0) {
      return false;
    }
  }
  return true;
}

MethodView::MethodView(const Layout& layout, unwind::Memory& memory, Address method) noexcept
    : layout_(layout),
      memory_(memory),
      method_(method),
      const_part_(layout.method_const_part.pointer(memory, method)),
      pool_(layout.const_pool.pointer(memory, const_part_)),
      code_size_(layout.const_code_size.distance(memory, const_part_)) {}

bool MethodView::is_text_constant(Address index) const noexcept {
  return index < layout_.pool_length.distance(memory_, pool_) &&
         memory_.read<std::uint8_t>(layout_.pool_tags.pointer(memory_, pool_) + kArrayHeader +
                                    index) == kUtf8Tag;
}

// After a redefinition the class has a newer constant pool than an old method that still runs.
bool MethodView::is_sound() const noexcept {
  const Address owner = layout_.pool_class.pointer(memory_, pool_);
  return owner != 0 &&
         layout_.pool_class.pointer(memory_, layout_.class_pool.pointer(memory_, owner)) != 0 &&
         is_text_constant(layout_.const_name.distance(memory_, const_part_)) &&
         is_text_constant(layout_.const_descriptor.distance(memory_, const_part_)) &&
         memory_.read<std::uint8_t>(descriptor().address) == '(';
}

VmText MethodView::constant(Address index) const noexcept {
  return VmText::of_symbol(layout_, memory_,
                           memory_.word(pool_ + layout_.pool_header_size + index * kWord));
}

VmText MethodView::class_name() const noexcept {
  const Address owner = layout_.pool_class.pointer(memory_, pool_);
  return VmText::of_symbol(layout_, memory_, layout_.class_name.pointer(memory_, owner));
}

std::uint16_t MethodView::modifiers() const noexcept {
  return memory_.read<std::uint16_t>(method_ + layout_.method_access.offset) &
         kModifiersOfClassFiles;
}

bool MethodView::has_flag(std::int64_t flag) const noexcept {
  return (layout_.const_flags.number(memory_, const_part_) & flag) != 0;
}

// The last word of the method's constant part points to its annotations.
bool MethodView::has_hiding_annotation() const noexcept {
  if (!has_flag(layout_.has_annotations_flag)) return false;
  const Address array =
      memory_.word(const_part_ + (layout_.const_words.distance(memory_, const_part_) - 1) * kWord);
  Address at = array + kArrayHeader;
  const Address end = at + memory_.read<std::uint32_t>(array);
  AnnotationReader annotations(
      [&] { return at < end ? memory_.read<std::uint8_t>(at++) : std::uint8_t{0}; });
  return annotations.any_of([&](std::uint16_t type) {
    return is_text_constant(type) && std::ranges::any_of(kHidingAnnotations, [&](auto hiding) {
             return constant(type).equals(memory_, hiding);
           });
  });
}

// The table follows the bytecodes. An entry is the distance from the one before: five bits for the
// index and three for the line, or a marker and two numbers. The entries are in no fixed order.
std::int32_t MethodView::line_at(std::int32_t bytecode_index) const noexcept {
  if (!has_flag(layout_.has_lines_flag)) return -1;
  NumberReader in(layout_, memory_, code() + code_size_);
  std::int64_t index = 0;
  std::int64_t line = 0;
  std::int64_t best_index = 0;
  std::int64_t best_line = -1;
  for (int count = 0; count < kMaxLineEntries; ++count) {
    const std::uint8_t entry = in.byte();
    if (entry == 0) break;
    index += entry == kLongLineEntry ? in.signed_number() : entry >> 3;
    line += entry == kLongLineEntry ? in.signed_number() : entry & 7;
    if (index > bytecode_index || index < best_index) continue;
    best_index = index;
    best_line = line;
    if (index == bytecode_index) break;
  }
  return static_cast<std::int32_t>(best_line);
}

}  // namespace jfr::detail::hotspot

// Finds and decodes the values in a chunk. The public views and the renderers are built on this.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include <jfr/views.hpp>

#include "read/chunk.hpp"
#include "read/time.hpp"

namespace jfr::detail::read {

inline bool is_null(const Node& node) { return node.at == nullptr; }
/// Identifies a value within its chunk, as the key of a map.
inline std::uintptr_t address_of(const Node& node) {
  return reinterpret_cast<std::uintptr_t>(node.at);
}
inline bool is_a(const Node& node, model::Kind kind) {
  return !is_null(node) && !node.array && node.type->kind == kind;
}
inline model::Role role_of(const Node& node) {
  return is_null(node) || node.array ? model::Role::none : node.type->role;
}
inline model::Unit unit_of(const Node& node) {
  return node.slot != nullptr ? node.slot->unit : model::Unit::none;
}
inline bool is_unsigned(const Node& node) { return node.slot != nullptr && node.slot->is_unsigned; }
inline bool is_integer(const Node& node) {
  return !is_null(node) && !node.array && model::is_integer(node.type->kind);
}
inline bool is_time(const Node& node) {
  return is_integer(node) &&
         (model::is_timestamp(unit_of(node)) || model::is_timespan(unit_of(node)));
}
// NOLINTNEXTLINE(clang-analyzer-core.CallAndMessage): callers rule out the null node first
inline format::Cursor cursor_at(const Node& node) { return {node.at, node.chunk->end()}; }

/// Whether the type is a simple type, whose values stand for the value of its only field.
inline bool is_wrapper(const model::Layout& type) {
  return type.declared.simple && type.slots.size() == 1;
}
/// Simple types and pooled strings can lead to each other without end. After this many steps the
/// value is null.
inline constexpr int kMaxIndirections = 64;

/// The value of the constant that a pooled field refers to with that key.
Node constant_at(const Chunk& chunk, const model::Slot& slot, std::uint64_t key);
/// Follows what is stored at `at` (a pool reference, a simple type or a pooled string) to the
/// value.
Node resolve(const Chunk& chunk, const model::Slot* slot, const model::Layout* type,
             const std::uint8_t* at, bool pooled);
inline Node resolve(const Node& node) {
  return resolve(*node.chunk, node.slot, node.type, node.at, node.pooled);
}

inline Node node_at(const Chunk& chunk, const model::Slot& slot, const std::uint8_t* at,
                    bool array) {
  if (!array && (slot.pooled || slot.type->kind >= model::Kind::string))
    return resolve(chunk, &slot, slot.type, at, slot.pooled);
  return {&chunk, &slot, slot.type, at, 0, array, slot.pooled};
}

/// Calls visit(slot, node) for each field of a structure.
template <class Visit>
void for_each_field(const Node& parent, Visit visit) {
  format::Cursor cursor = cursor_at(parent);
  for (const model::Slot& slot : parent.type->slots) {
    visit(slot, node_at(*parent.chunk, slot, cursor.at(), slot.array));
    // The last field is not skipped, which matters because in a stack trace it holds all the
    // frames.
    if (&slot != &parent.type->slots.back()) parent.chunk->plans().skip_slot(slot, cursor);
  }
}

/// The element of `array` that starts at `at`.
inline Node element_at(const Node& array, const std::uint8_t* at) {
  return resolve(*array.chunk, array.slot, array.type, at, array.pooled);
}

inline void skip_element(const Node& array, format::Cursor& cursor) {
  if (array.pooled)
    cursor.varint();
  else
    array.chunk->plans().skip_value(*array.type, cursor);
}

/// The number of elements, or 0 if the node is not an array.
inline std::size_t length_of(const Node& node) {
  return node.array && !is_null(node) ? cursor_at(node).count() : 0;
}

/// Calls visit(index, node) for each element, until that returns false.
template <class Visit>
void for_each_element(const Node& array, Visit visit) {
  if (length_of(array) == 0) return;
  format::Cursor cursor = cursor_at(array);
  const std::size_t count = cursor.count();
  for (std::size_t i = 0; i < count && visit(i, element_at(array, cursor.at())); ++i)
    skip_element(array, cursor);
}

/// A field of a structure, by position or by name. The result is null if there is no such field.
Node field_at(const Node& parent, std::size_t position);
inline Node field(const Node& parent, std::string_view name) {
  // NOLINTNEXTLINE(clang-analyzer-core.CallAndMessage): is_a() is false for a node without a type
  return is_a(parent, model::Kind::structure) ? field_at(parent, parent.type->position_of(name))
                                              : Node{};
}

/// Extends the stored bits of an integer or a char to 64: with zeros if it is unsigned, and
/// otherwise with its sign.
inline std::int64_t integer_from(std::uint64_t bits, model::Kind kind, bool is_unsigned) {
  if (kind == model::Kind::int64) return static_cast<std::int64_t>(bits);
  const int unused = kind == model::Kind::int32 ? 32 : kind == model::Kind::int8 ? 56 : 48;
  bits <<= unused;
  return is_unsigned || kind == model::Kind::character ? static_cast<std::int64_t>(bits >> unused)
                                                       : static_cast<std::int64_t>(bits) >> unused;
}
/// The value of an integer or a char, and 0 for anything else.
std::int64_t integer_of(const Node& node);
double floating_of(const Node& node);
inline bool truth_of(const Node& node) {
  return is_a(node, model::Kind::boolean) && cursor_at(node).byte() != 0;
}
/// The text of a string or a char, as format/strings.hpp decodes it. It is empty for anything else.
std::string_view text_of(const Node& node, std::string& scratch);
/// The name of a class, with dots in place of slashes.
std::string class_name_of(const Node& type);

/// The values that stand for an unset time and for "forever".
inline constexpr std::int64_t kUnset = format::kMinLong;
inline constexpr std::int64_t kForever = format::kMaxLong;

/// How many of the unit make a second. Ticks count as nanoseconds, to which they are converted.
std::int64_t per_second(model::Unit unit);
/// Converts an amount in the unit of a timestamp or a timespan.
Time time_of(std::int64_t amount, model::Unit unit, const format::TickClock& clock);

inline Node event_node(const Chunk& chunk, const model::Layout& type, const std::uint8_t* payload) {
  return {.chunk = &chunk, .type = &type, .at = payload};
}

/// An event's times in ticks. An event without a startTime starts when its chunk does.
struct EventTicks {
  std::int64_t start = 0;
  std::int64_t duration = 0;
  std::int64_t end() const { return format::wrapping_add(start, duration); }
};
EventTicks ticks_of(const Node& event);

inline Node thread_of(const Node& event) {
  return field_at(event, event.chunk->plans().event_fields(*event.type).thread);
}

}  // namespace jfr::detail::read

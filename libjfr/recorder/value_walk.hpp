// Visits the values of a jfr_emit beside the fields of their type. Signal-safe.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <span>
#include <string>
#include <type_traits>
#include <utility>

#include <jfr/carry.hpp>

#include "recorder/threads/thread_state.hpp"

namespace jfr::detail::recorder {

/// Measuring stops at this size. It is larger than any ring buffer, and small enough that a sum
/// cannot overflow.
inline constexpr std::size_t kMaxMeasuredSize = std::size_t{1} << 30;

/// The fields that `count` values are for.
inline std::span<const model::Slot> slots_for(const threads::SharedState& shared,
                                              const model::Layout& type,
                                              std::size_t count) noexcept {
  const std::span<const model::Slot> slots = std::span(type.slots).subspan(1);
  return &type == shared.cpu_sample && count + 1 == slots.size() ? slots.first(count) : slots;
}

/// Whether the value matches its field, and is one of those that most events consist of: a long, an
/// int or the emitting thread.
[[gnu::always_inline]] inline bool is_common(const model::Slot& slot,
                                             const jfr_value& value) noexcept {
  if (slot.array) return false;
  if (slot.pooled) {
    return value.kind == JFR_VALUE_THREAD && value.data == nullptr &&
           slot.type->role == model::Role::thread;
  }
  const model::Kind kind = slot.type->kind;
  // In this range an int has the same bytes as a long, whether it is signed or not.
  return value.kind == JFR_VALUE_INTEGER &&
         (kind == model::Kind::int64 ||
          (kind == model::Kind::int32 && value.as.integer >= 0 && value.as.integer <= INT32_MAX));
}

/// What a common value is encoded as.
inline std::uint64_t common_varint(const jfr_value& value) noexcept {
  return value.kind == JFR_VALUE_INTEGER ? static_cast<std::uint64_t>(value.as.integer)
                                         : wire::kEmittingThread;
}

/// Each function returns whether the value matches its field. A Pass has these members:
///   add(value)            Takes what is to be encoded, in order.
///   add_current_stack(u)  Takes the place of add() for the emitter's stack, with its ucontext.
///   too_large()           Says that the rest of an array may be left out.
///   refused(slot, index, value)   Called for a value that does not match, and then for each that
///                         holds it. The index is that in an array, or SIZE_MAX.
template <class Pass>
class ValueWalk {
 public:
  explicit ValueWalk(Pass& pass) : pass_(pass) {}

  [[gnu::always_inline]] bool fields(std::span<const model::Slot> slots, const jfr_value* values,
                                     std::size_t count, std::size_t depth = 0) noexcept {
    if (count != slots.size() || (values == nullptr && count > 0) || depth > model::kMaxInlineDepth)
      return false;
    for (std::size_t i = 0; i < count; ++i) {
      if (is_common(slots[i], values[i]))
        pass_.add(common_varint(values[i]));
      else if (!field(slots[i], values[i], depth))
        return false;
    }
    return true;
  }

 private:
  [[gnu::noinline]] bool field(const model::Slot& slot, const jfr_value& value,
                               std::size_t depth) noexcept {
    if (!slot.array) return element(slot, value, depth) || refuse(slot, SIZE_MAX, value);
    if (value.kind != JFR_VALUE_LIST || !has_data(value)) return refuse(slot, SIZE_MAX, value);
    pass_.add(std::uint64_t{value.as.count});
    for (const jfr_value& each : items<jfr_value>(value)) {
      if (pass_.too_large()) break;
      if (!element(slot, each, depth))
        return refuse(slot, static_cast<std::size_t>(&each - items<jfr_value>(value).data()), each);
    }
    return true;
  }

  bool refuse(const model::Slot& slot, std::size_t index, const jfr_value& value) noexcept {
    pass_.refused(slot, index, value);
    return false;
  }

  bool element(const model::Slot& slot, const jfr_value& value, std::size_t depth) noexcept {
    if (!slot.pooled) return in_place(slot, value, depth);
    switch (value.kind) {
      case JFR_VALUE_NULL:
        pass_.add(std::uint64_t{0});
        return true;
      case JFR_VALUE_STACK:
      case JFR_VALUE_TRUNCATED_STACK:
        return slot.type->role == model::Role::stack_trace && stack(value);
      case JFR_VALUE_CURRENT_STACK:
        pass_.add_current_stack(const_cast<void*>(value.data));
        return slot.type->role == model::Role::stack_trace;
      case JFR_VALUE_CLASS:
        pass_.add(value.data == nullptr ? 0 : wire::kCarriedClass);
        if (value.data != nullptr) pass_.add(Text(static_cast<const char*>(value.data)));
        return slot.type->role == model::Role::java_class;
      case JFR_VALUE_THREAD:
        pass_.add(value.data == nullptr ? wire::kEmittingThread : wire::kCarriedThread);
        if (value.data != nullptr)
          pass_.add(threads::to_cpp(*static_cast<const jfr_thread_info*>(value.data)));
        return slot.type->role == model::Role::thread;
      default:
        pass_.add(wire::kCarriedValue);
        return in_place(slot, value, depth);
    }
  }

  bool stack(const jfr_value& value) noexcept {
    if (!has_data(value)) return false;
    pass_.add(wire::kCarriedStack);
    for (const jfr_frame& frame : items<jfr_frame>(value)) pass_.add(threads::to_cpp(frame));
    pass_.add(StackInfo{.truncated = value.kind == JFR_VALUE_TRUNCATED_STACK});
    return true;
  }

  bool in_place(const model::Slot& slot, const jfr_value& value, std::size_t depth) noexcept {
    const model::Layout& type = *slot.type;
    switch (type.kind) {
      case model::Kind::boolean:
        pass_.add(value.as.integer != 0);
        return value.kind == JFR_VALUE_INTEGER;
      case model::Kind::int8:
        return integer<std::int8_t>(value, slot.is_unsigned);
      case model::Kind::character:
        return integer<std::int16_t>(value, true);
      case model::Kind::int16:
        return integer<std::int16_t>(value, slot.is_unsigned);
      case model::Kind::int32:
        return integer<std::int32_t>(value, slot.is_unsigned);
      case model::Kind::int64:
        return integer<std::int64_t>(value, false);
      case model::Kind::float32:
        return real<float>(value);
      case model::Kind::float64:
        return real<double>(value);
      case model::Kind::string:
        return text(value);
      case model::Kind::structure:
        break;
    }
    if (type.declared.simple) return fields(type.slots, &value, 1, depth + 1);
    return value.kind == JFR_VALUE_LIST &&
           fields(type.slots, static_cast<const jfr_value*>(value.data), value.as.count, depth + 1);
  }

  template <class Signed>
  bool integer(const jfr_value& value, bool is_unsigned) noexcept {
    pass_.add(static_cast<Signed>(value.as.integer));
    return value.kind == JFR_VALUE_INTEGER &&
           (is_unsigned ? std::in_range<std::make_unsigned_t<Signed>>(value.as.integer)
                        : std::in_range<Signed>(value.as.integer));
  }

  template <class Real>
  bool real(const jfr_value& value) noexcept {
    const bool whole = value.kind == JFR_VALUE_INTEGER;
    pass_.add(whole ? static_cast<Real>(value.as.integer) : static_cast<Real>(value.as.real));
    return whole || value.kind == JFR_VALUE_REAL;
  }

  bool text(const jfr_value& value) noexcept {
    if (value.kind != JFR_VALUE_TEXT && value.kind != JFR_VALUE_NULL) return false;
    const auto* const data = static_cast<const char*>(value.data);
    if (data == nullptr) {
      pass_.add(Text());
    } else {
      const std::size_t size = value.as.count == SIZE_MAX ? std::strlen(data) : value.as.count;
      pass_.add(Text({data, std::min(size, kMaxMeasuredSize)}));
    }
    return true;
  }

  static bool has_data(const jfr_value& value) noexcept {
    return value.data != nullptr || value.as.count == 0;
  }
  template <class Item>
  static std::span<const Item> items(const jfr_value& value) noexcept {
    return {static_cast<const Item*>(value.data), value.as.count};
  }

  Pass& pass_;
};

/// Says which field refuses its value and why, or is empty if none does. It is not signal-safe.
std::string why_invalid(const threads::SharedState& shared, const model::Layout& type,
                        const jfr_value* values, std::size_t count);

}  // namespace jfr::detail::recorder

// jfr_emit and jfr_emit_blocking, for types that were declared at run time. They write the same
// bytes as the generated encoders.
#include <cstring>
#include <limits>
#include <span>
#include <type_traits>

#include <jfr/recorder.hpp>

#include "recorder/emit.hpp"
#include "recorder/failure.hpp"

namespace jfr::detail::recorder {
namespace {

// Measuring stops at this size. It is larger than any ring buffer, and small enough that a sum
// cannot overflow.
constexpr std::size_t kMaxMeasuredSize = std::size_t{1} << 30;

struct Measuring {
  std::size_t size = 0;
  template <class T>
  void add(const T& value) noexcept {
    size += wire::max_size(value);
  }
  bool too_large() const noexcept { return size > kMaxMeasuredSize; }
};

struct Writing {
  std::uint8_t* out = nullptr;
  template <class T>
  void add(const T& value) noexcept {
    out = wire::put(out, value);
  }
  static bool too_large() noexcept { return false; }
};

// Visits an event's values, once to measure them and once to write them. Each function returns
// whether the value matches its field.
template <class Pass>
class ValueWalk {
 public:
  explicit ValueWalk(Pass& pass) : pass_(pass) {}

  bool fields(std::span<const model::Slot> slots, const jfr_value* values, std::size_t count,
              std::size_t depth = 0) noexcept {
    if (count != slots.size() || (values == nullptr && count > 0) || depth > model::kMaxInlineDepth)
      return false;
    for (std::size_t i = 0; i < count; ++i) {
      if (!field(slots[i], values[i], depth)) return false;
    }
    return true;
  }

 private:
  bool field(const model::Slot& slot, const jfr_value& value, std::size_t depth) noexcept {
    if (!slot.array) return element(slot, value, depth);
    if (value.kind != JFR_VALUE_LIST || !has_data(value)) return false;
    pass_.add(std::uint64_t{value.as.count});
    for (const jfr_value& each : items<jfr_value>(value)) {
      if (pass_.too_large()) break;
      if (!element(slot, each, depth)) return false;
    }
    return true;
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

template <auto Begin>
jfr_status emit_values(jfr_thread* thread, jfr_type type, std::int64_t start_time,
                       const jfr_value* values, std::size_t count) noexcept {
  if (thread == nullptr) return JFR_INVALID_THREAD;
  Measuring measured;
  std::span<const model::Slot> slots;
  {
    const EmitScope scope(*thread);
    threads::SharedState* const shared = thread->shared.load(std::memory_order_relaxed);
    if (shared == nullptr || !is_enabled(*shared, type)) return JFR_NOT_AVAILABLE;
    slots = std::span(shared->layouts[threads::id_of(type)].load()->slots).subspan(1);
    if (!ValueWalk(measured).fields(slots, values, count)) {
      shared->count_lost(JFR_LOSS_INVALID_VALUE);
      return JFR_INVALID_VALUE;
    }
  }
  jfr_status status = JFR_OK;
  Writing written{Begin(thread, type, start_time, measured.size, status)};
  if (written.out == nullptr) return status;
  ValueWalk(written).fields(slots, values, count);
  wire::commit_event(thread, written.out);
  return JFR_OK;
}

std::string_view why_emit_failed(jfr_status status) noexcept {
  switch (status) {
    case JFR_INVALID_THREAD:
      return "the thread's handle is null";
    case JFR_NOT_AVAILABLE:
      return "the event type is disabled or is not this recorder's, or the recording has ended";
    case JFR_INVALID_VALUE:
      return "the values do not match the fields of the event type in number, kind or range";
    case JFR_LIMIT:
      return "the event is larger than half of the thread's buffer; raise threadbuffersize";
    default:
      return "the thread's buffer is full, and this thread cannot wait for the flusher thread";
  }
}

}  // namespace
}  // namespace jfr::detail::recorder

jfr_status jfr_emit(jfr_thread* thread, jfr_type type, std::int64_t start_time,
                    const jfr_value* values, std::size_t count) {
  return jfr::detail::recorder::emit_values<jfr::wire::begin_event>(thread, type, start_time,
                                                                    values, count);
}

jfr_status jfr_emit_blocking(jfr_thread* thread, jfr_type type, std::int64_t start_time,
                             const jfr_value* values, std::size_t count) {
  namespace recorder = jfr::detail::recorder;
  const jfr_status status = recorder::emit_values<jfr::wire::begin_event_blocking>(
      thread, type, start_time, values, count);
  return status == JFR_OK ? status : recorder::fail(status, recorder::why_emit_failed(status));
}

// jfr_emit and jfr_emit_blocking, for types that were declared at run time. They write the same
// bytes as the generated encoders.
#include <span>
#include <string>

#include <jfr/recorder.hpp>

#include "recorder/emit.hpp"
#include "recorder/failure.hpp"
#include "recorder/value_walk.hpp"

namespace jfr::detail::recorder {
namespace {

struct Measuring {
  std::span<const model::Slot> slots;
  std::size_t size = 0;
  bool walks = false;
  void* ucontext = nullptr;

  template <class T>
  void add(const T& value) noexcept {
    size += wire::max_size(value);
  }
  void add_current_stack(void* interrupted) noexcept {
    add(wire::kEmittersStack);
    walks = true;
    ucontext = interrupted;
  }
  bool too_large() const noexcept { return size > kMaxMeasuredSize; }
  static void refused(const model::Slot& /*slot*/, std::size_t /*index*/,
                      const jfr_value& /*value*/) noexcept {}
};

struct Writing {
  std::uint8_t* out = nullptr;

  template <class T>
  void add(const T& value) noexcept {
    out = wire::put(out, value);
  }
  void add_current_stack(void* /*ucontext*/) noexcept { add(wire::kEmittersStack); }
  static bool too_large() noexcept { return false; }
  static void refused(const model::Slot& /*slot*/, std::size_t /*index*/,
                      const jfr_value& /*value*/) noexcept {}
};

// Returns null unless the type is enabled. Call it inside an EmitScope.
const model::Layout* enabled_layout(const threads::SharedState* shared, jfr_type type) noexcept {
  return shared == nullptr || !is_enabled(*shared, type)
             ? nullptr
             : shared->layouts[threads::id_of(type)].load();
}

// Whether all values are common ones, so that the event need not be measured.
[[gnu::always_inline]] inline bool has_only_common_values(jfr_thread& thread, jfr_type type,
                                                          const jfr_value* values,
                                                          std::size_t count) noexcept {
  const EmitScope scope(thread);
  const model::Layout* const layout =
      enabled_layout(thread.shared.load(std::memory_order_relaxed), type);
  if (layout == nullptr || layout->slots.size() - 1 != count || values == nullptr) return false;
  const model::Slot* slot = layout->slots.data();
  for (const jfr_value& value : std::span(values, count)) {
    if (!is_common(*++slot, value)) return false;
  }
  return true;
}

// This is out of line so that the common case has the registers to itself.
[[gnu::noinline]] jfr_status measure(jfr_thread& thread, jfr_type type, const jfr_value* values,
                                     std::size_t count, Measuring& measured) noexcept {
  const EmitScope scope(thread);
  threads::SharedState* const shared = thread.shared.load(std::memory_order_relaxed);
  const model::Layout* const layout = enabled_layout(shared, type);
  if (layout == nullptr) return JFR_NOT_AVAILABLE;
  measured.slots = slots_for(*shared, *layout, count);
  if (ValueWalk(measured).fields(measured.slots, values, count)) return JFR_OK;
  shared->count_lost(JFR_LOSS_INVALID_VALUE);
  return JFR_INVALID_VALUE;
}

// It is inlined into the function that the user calls, whose caller is the origin.
template <auto Begin>
[[gnu::always_inline]] inline jfr_status emit_values(jfr_thread* thread, jfr_type type,
                                                     std::int64_t start_time,
                                                     const jfr_value* values,
                                                     std::size_t count) noexcept {
  if (thread == nullptr) return JFR_INVALID_THREAD;
  jfr_status status = JFR_OK;
  if (has_only_common_values(*thread, type, values, count)) {
    std::uint8_t* out = Begin(thread, type, start_time, count * wire::kMaxVarintSize, status);
    if (out == nullptr) return status;
    for (const jfr_value& value : std::span(values, count))
      out = wire::put_varint(out, common_varint(value));
    return wire::commit_event(thread, out, nullptr);
  }
  Measuring measured;
  status = measure(*thread, type, values, count, measured);
  if (status != JFR_OK) return status;
  Writing written{Begin(thread, type, start_time,
                        measured.size + (measured.walks ? wire::kWalkMark : 0), status)};
  if (written.out == nullptr) return status;
  ValueWalk(written).fields(measured.slots, values, count);
  return commit_from(*thread, written.out,
                     {.ucontext = measured.ucontext,
                      .caller_pc = __builtin_return_address(0),
                      .caller_fp = *static_cast<void**>(__builtin_frame_address(0))});
}

std::string_view why_emit_failed(jfr_status status) noexcept {
  switch (status) {
    case JFR_INVALID_THREAD:
      return "the thread's handle is null";
    case JFR_NOT_AVAILABLE:
      return "the event type is disabled or is not this recorder's, its threshold or throttle "
             "leaves the event out, or the recording has ended";
    case JFR_LIMIT:
      return "the event is larger than half of the thread's buffer, which threadbuffersize sets; "
             "or it has over 16 KiB, and has the current stack or a handle from jfr_jvm_thread";
    default:
      return "the thread's buffer is full, and this thread cannot wait for the flusher thread";
  }
}

jfr_status fail_emit(jfr_status status) noexcept { return fail(status, why_emit_failed(status)); }

}  // namespace
}  // namespace jfr::detail::recorder

[[gnu::noinline]] jfr_status jfr_emit(jfr_thread* thread, jfr_type type, std::int64_t start_time,
                                      const jfr_value* values, std::size_t count) {
  return jfr::detail::recorder::emit_values<jfr::wire::begin_event>(thread, type, start_time,
                                                                    values, count);
}

[[gnu::noinline]] jfr_status jfr_emit_blocking(jfr_thread* thread, jfr_type type,
                                               std::int64_t start_time, const jfr_value* values,
                                               std::size_t count) {
  namespace recorder = jfr::detail::recorder;
  const jfr_status status = recorder::emit_values<jfr::wire::begin_event_blocking>(
      thread, type, start_time, values, count);
  if (status == JFR_INVALID_VALUE)
    jfr_check_values(thread, type, values, count);
  else if (status != JFR_OK)
    recorder::fail_emit(status);
  return status;
}

jfr_status jfr_check_values(jfr_thread* thread, jfr_type type, const jfr_value* values,
                            std::size_t count) {
  namespace recorder = jfr::detail::recorder;
  if (thread == nullptr) return recorder::fail_emit(JFR_INVALID_THREAD);
  const recorder::EmitScope scope(*thread);
  const auto* const shared = thread->shared.load(std::memory_order_relaxed);
  const auto* const layout = recorder::enabled_layout(shared, type);
  if (layout == nullptr) return recorder::fail_emit(JFR_NOT_AVAILABLE);
  return recorder::for_c([&]() -> jfr::Status {
    std::string cause = recorder::why_invalid(*shared, *layout, values, count);
    if (cause.empty()) return {};
    return jfr::Error{jfr::ErrorCode::invalid_value, std::move(cause)};
  });
}

// The recorder for C++: owning handles and generated encoders on top of <jfr/recorder.h>, which
// documents each call and its safety class. Link with `jfr`.
#pragma once

#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <memory>
#include <string>

#include <jfr/carry.hpp>
#include <jfr/recorder.h>
#include <jfr/writer.hpp>

namespace jfr {

namespace wire {

/// Starts an event in the thread's buffer, and returns room for its fields after startTime. Call
/// commit_event() next. On failure it returns null and sets `refusal`.
JFR_API std::uint8_t* begin_event(jfr_thread* thread, jfr_type type, std::int64_t start_time,
                                  std::size_t max_size, jfr_status& refusal) noexcept;
JFR_API std::uint8_t* begin_event_blocking(jfr_thread* thread, jfr_type type,
                                           std::int64_t start_time, std::size_t max_size,
                                           jfr_status& refusal) noexcept;
/// A stack of the event starts at the caller of this function, or else at `ucontext`.
JFR_API jfr_status commit_event(jfr_thread* thread, std::uint8_t* end,
                                void* ucontext = nullptr) noexcept;
JFR_API Result<jfr_type> declare_event(jfr_recorder* recorder, const GeneratedType& type);

}  // namespace wire

/// A generated event type, declared to one recorder.
template <class Event>
struct EventType {
  jfr_type id = 0;
};

/// Declares an event type that jfrgen generated, or one of <jfr/jdk.hpp>. Thread-safe.
template <class Event>
  requires(Encoding<Event>::kEvent)
Result<EventType<Event>> declare(jfr_recorder* recorder) {
  const Result<jfr_type> type = wire::declare_event(recorder, Encoding<Event>::kType);
  if (!type) return type.error();
  return EventType<Event>{*type};
}

/// As jfr_emit. Pooled fields take jfr::carry(), jfr::kThisThread or jfr::kCurrentStack. With a
/// handler's `ucontext`, the last is the stack of the interrupted code. Signal-safe. The emit
/// functions are always inlined, so that the stack starts at their caller.
template <class Event>
[[gnu::always_inline, gnu::flatten]] inline jfr_status emit(jfr_thread* thread,
                                                            EventType<Event> type,
                                                            const Event& event,
                                                            void* ucontext = nullptr) noexcept {
  jfr_status status = JFR_OK;
  auto* out = wire::begin_event(thread, type.id, event.start_time, wire::max_size(event), status);
  return out == nullptr ? status : wire::commit_event(thread, wire::put(out, event), ucontext);
}

/// As jfr_emit_blocking. Not for signal handlers.
template <class Event>
[[gnu::always_inline, gnu::flatten]] inline jfr_status emit_blocking(jfr_thread* thread,
                                                                     EventType<Event> type,
                                                                     const Event& event) noexcept {
  jfr_status status = JFR_OK;
  auto* out =
      wire::begin_event_blocking(thread, type.id, event.start_time, wire::max_size(event), status);
  return out == nullptr ? status : wire::commit_event(thread, wire::put(out, event));
}

/// An attached thread. The destructor detaches it.
class Producer {
 public:
  /// The handle to pass to the functions of <jfr/recorder.h> and <jfr/walker.h>.
  jfr_thread* handle() const noexcept { return thread_.get(); }

  /// Signal-safe.
  template <class Event>
  [[gnu::always_inline]] jfr_status emit(EventType<Event> type, const Event& event,
                                         void* ucontext = nullptr) const noexcept {
    return jfr::emit(handle(), type, event, ucontext);
  }
  /// Not for signal handlers.
  template <class Event>
  [[gnu::always_inline]] jfr_status emit_blocking(EventType<Event> type,
                                                  const Event& event) const noexcept {
    return jfr::emit_blocking(handle(), type, event);
  }
  /// Emits an event of a type that was declared at run time. Signal-safe.
  [[gnu::always_inline]] jfr_status emit(jfr_type type, std::initializer_list<jfr_value> values,
                                         std::int64_t start_time = kNow) const noexcept {
    return jfr_emit(handle(), type, start_time, values.begin(), values.size());
  }

  /// Signal-safe. It is always inlined, so that the stack starts at its caller.
  [[gnu::always_inline]] jfr_status request_stack_trace(void* ucontext,
                                                        std::int64_t user_data) const noexcept {
    return jfr_request_stack_trace(handle(), ucontext, user_data);
  }
  /// Signal-safe.
  template <class Event>
  bool is_enabled(EventType<Event> type) const noexcept {
    return jfr_is_enabled(handle(), type.id);
  }
  /// Signal-safe.
  void set_context(std::int64_t context) const noexcept {
    jfr_thread_set_context(handle(), context);
  }
  /// Signal-safe.
  std::int64_t now() const noexcept { return jfr_now(handle()); }

 private:
  friend class Recorder;
  struct Detach {
    void operator()(jfr_thread* thread) const noexcept { jfr_thread_detach(thread); }
  };

  explicit Producer(jfr_thread* thread) : thread_(thread) {}

  std::unique_ptr<jfr_thread, Detach> thread_;
};

/// A running recording. The destructor closes it. All members are thread-safe.
class Recorder {
 public:
  JFR_API static Result<Recorder> open(const std::string& options);
  JFR_API static Result<Recorder> open(const std::string& options, Writer::ChunkCallback callback);

  /// The handle to pass to the functions of the C headers.
  jfr_recorder* handle() const noexcept { return recorder_.get(); }

  template <class Event>
  Result<EventType<Event>> declare() const {
    return jfr::declare<Event>(handle());
  }
  JFR_API Status declare(const Schema& schema) const;
  JFR_API Result<jfr_type> find_type(const std::string& name) const;

  /// Attaches the calling thread. The Producer may outlive the recorder.
  JFR_API Result<Producer> attach() const;

  JFR_API Status configure(const std::string& options) const;
  JFR_API Status flush() const;
  /// Ends the recording. The destructor does that too, but cannot report a failure.
  JFR_API Status stop() const;
  std::uint64_t lost(jfr_loss cause) const noexcept { return jfr_recorder_lost(handle(), cause); }

 private:
  struct Close {
    void operator()(jfr_recorder* recorder) const noexcept { jfr_recorder_close(recorder); }
  };

  explicit Recorder(jfr_recorder* recorder) : recorder_(recorder) {}

  std::unique_ptr<jfr_recorder, Close> recorder_;
};

}  // namespace jfr

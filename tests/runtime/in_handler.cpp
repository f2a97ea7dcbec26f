// What a user's signal handler may inline from <jfr/recorder.hpp>, for signal_safety_test.cpp.
#include <jfr/recorder.hpp>

#include "runtime_events.hpp"

extern "C" jfr_status emit_generated(jfr_thread* thread, jfr_type type, const jfr::StackInfo* stack,
                                     const jfr::ThreadInfo* about, const fixture::Rich* rest) {
  fixture::Rich event = *rest;
  event.stack_trace = jfr::carry(*stack);
  event.event_thread = jfr::carry(*about);
  return jfr::emit(thread, jfr::EventType<fixture::Rich>{type}, event);
}

// What signal handlers and frequent callbacks may know about the recordings of this JVM.
#pragma once

#include <jvmti.h>

#include <array>
#include <atomic>
#include <cstdint>

#include "jvm/thread_directory.hpp"
#include "recorder/recorder_state.hpp"

namespace jfr::detail::jvm {

/// Belongs to one JvmSession at a time. Agents that share this library each have their own.
struct SessionSlot {
  enum class State : std::uint8_t { free, opening, open };

  ThreadDirectory& threads;
  std::atomic<State> state = State::free;
  std::atomic<bool> walks_in_requests = false;
  // These two only identify the session, and are never followed.
  std::atomic<jvmtiEnv*> jvmti = nullptr;
  std::atomic<const recorder::RecorderState*> recorder = nullptr;

  bool is_open() const noexcept { return state == State::open; }
};

/// One that is never used takes no memory.
template <int Slot>
inline constinit ThreadDirectory directory_of_slot = {};

/// They are static, since a request may come at any time.
inline constinit std::array<SessionSlot, 4> session_slots = {{{directory_of_slot<0>},
                                                              {directory_of_slot<1>},
                                                              {directory_of_slot<2>},
                                                              {directory_of_slot<3>}}};

/// Null for an environment whose session has ended.
inline SessionSlot* slot_of(const jvmtiEnv* jvmti) noexcept {
  for (SessionSlot& slot : session_slots) {
    if (slot.jvmti == jvmti) return &slot;
  }
  return nullptr;
}

}  // namespace jfr::detail::jvm

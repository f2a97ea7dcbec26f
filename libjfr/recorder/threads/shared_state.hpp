// The state that a recorder shares with all of its threads and their signal handlers.
#pragma once

#include <array>
#include <atomic>
#include <cstddef>
#include <cstdint>

#include <jfr/walker.h>

#include "model/type_table.hpp"
#include "os/wakeup.hpp"
#include "recorder/config/throttle.hpp"

namespace jfr::detail::threads {

inline constexpr std::size_t kMaxRecorderTypes = 4096;
inline constexpr std::size_t kLossCauses = JFR_LOSS_THREAD_REFUSED + 1;

inline constexpr std::uint32_t kRequestConsumer = 0;
inline constexpr std::uint32_t kCpuTimeConsumer = 1;
inline constexpr std::uint32_t kFirstOwnConsumer = 2;
/// It takes the events that need the walker for their stack or their thread. Users' consumers have
/// the ids below it.
inline constexpr std::uint32_t kEventConsumer = 8;

/// The low bits of a jfr_type are the type's id, and the high bits tell recorders apart.
constexpr std::size_t id_of(jfr_type type) { return type % kMaxRecorderTypes; }

/// The type of the records in which the walker thread passes an event on. Such a record has the
/// event's thread, its stack, and then the record that was emitted. No event type has the id 0.
inline constexpr jfr_type kNamedEventType = ~jfr_type{kMaxRecorderTypes - 1};

/// What an emit needs to know about an event type, besides its layout.
struct EmitRules {
  // These say whether it has such a field, at any depth.
  bool has_thread = false;
  bool has_stack = false;
  /// In nanoseconds, which are the recorder's ticks. It is 0 if there is no threshold, or no
  /// duration field.
  std::atomic<std::int64_t> threshold = 0;
  std::atomic<bool> wants_stack = true;
  config::Throttle throttle;
};

/// For a walker whose threads may run virtual threads. Both functions are signal-safe.
struct VirtualThreadHooks {
  bool (*is_mounted)(void* thread_data) = nullptr;
  /// Notes in the capture which thread is running, and takes no frames. `resolve` follows.
  void (*capture_thread)(void* thread_data, jfr_capture* capture) = nullptr;
};

/// The only part of a recorder that signal handlers may touch.
struct SharedState {
  /// For each type id, its jfr_type while the type is enabled, and otherwise 0.
  std::array<std::atomic<jfr_type>, kMaxRecorderTypes> enabled = {};
  /// The same for the enabled types whose events can go into a ring without a look at their rules.
  std::array<std::atomic<jfr_type>, kMaxRecorderTypes> unconditional = {};
  /// For each type id, its layout and its rules. They are set before the type is first enabled.
  std::array<std::atomic<const model::Layout*>, kMaxRecorderTypes> layouts = {};
  std::array<std::atomic<EmitRules*>, kMaxRecorderTypes> rules = {};
  /// The layout of jdk.CPUTimeSample, whose last field may be left out.
  const model::Layout* cpu_sample = nullptr;

  /// The walker and its capacity do not change once a thread is attached.
  jfr_walker walker = {};
  VirtualThreadHooks virtual_threads;
  std::uint32_t capture_capacity = 0;
  /// True while the walker thread sleeps without polling, so that a request has to wake it.
  std::atomic<bool> walker_idle = false;

  alignas(64) os::Wakeup flusher_wakeup;
  os::Wakeup walker_wakeup;
  config::Throttle throttle;
  std::array<std::atomic<std::uint64_t>, kLossCauses> lost = {};

  void count_lost(jfr_loss cause, std::uint64_t count = 1) noexcept {
    lost[cause].fetch_add(count, std::memory_order_relaxed);
  }
};

}  // namespace jfr::detail::threads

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

/// The low bits of a jfr_type are the type's id, and the high bits tell recorders apart.
constexpr std::size_t id_of(jfr_type type) { return type % kMaxRecorderTypes; }

/// The only part of a recorder that signal handlers may touch.
struct SharedState {
  /// For each type id, its jfr_type while the type is enabled, and otherwise 0.
  std::array<std::atomic<jfr_type>, kMaxRecorderTypes> enabled = {};
  /// For each type id, its layout. An entry is set before its type is first enabled.
  std::array<std::atomic<const model::Layout*>, kMaxRecorderTypes> layouts = {};

  /// The walker and its capacity do not change once a thread is attached.
  jfr_walker walker = {};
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

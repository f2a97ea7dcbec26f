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
inline constexpr std::size_t kLossCauses = JFR_LOSS_QUEUE_BUSY + 1;

inline constexpr std::uint32_t kRequestConsumer = 0;
inline constexpr std::uint32_t kCpuTimeConsumer = 1;
inline constexpr std::uint32_t kFirstOwnConsumer = 2;

/// A jfr_type is a type's id, and above that a number that tells recorders apart.
constexpr std::size_t id_of(jfr_type type) { return type % kMaxRecorderTypes; }

/// All of a recorder that signal handlers may touch.
struct SharedState {
  /// By id: the jfr_type while it is enabled, else 0.
  std::array<std::atomic<jfr_type>, kMaxRecorderTypes> enabled = {};
  /// By id. An entry is set before its type is first enabled.
  std::array<std::atomic<const model::Layout*>, kMaxRecorderTypes> layouts = {};

  /// These two are fixed before a thread is attached.
  jfr_walker walker = {};
  std::uint32_t capture_capacity = 0;
  /// The walker thread is not going to look again by itself.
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

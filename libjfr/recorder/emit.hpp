// What the typed and the dynamic emit functions share.
#pragma once

#include <atomic>
#include <cstdint>

#include "recorder/threads/shared_state.hpp"
#include "recorder/threads/thread_state.hpp"

namespace jfr::detail::recorder {

inline bool is_enabled(const threads::SharedState& shared, jfr_type type) noexcept {
  return type != 0 && shared.enabled[threads::id_of(type)].load(std::memory_order_acquire) == type;
}

/// No atomic increment is needed: a signal handler that runs between the load and the store
/// restores the depth before it returns.
[[gnu::always_inline]] inline std::uint32_t raise_depth(jfr_thread& thread) noexcept {
  const std::uint32_t depth = thread.depth.load(std::memory_order_relaxed);
  thread.depth.store(depth + 1, std::memory_order_relaxed);
  // This is only a compiler fence. A recorder that stops calls os::fence_all_threads(), which gives
  // it the effect of a full fence.
  std::atomic_signal_fence(std::memory_order_seq_cst);
  return depth;
}

[[gnu::always_inline]] inline void restore_depth(jfr_thread& thread, std::uint32_t depth) noexcept {
  std::atomic_signal_fence(std::memory_order_seq_cst);
  thread.depth.store(depth, std::memory_order_release);
}

/// As wire::commit_event, for an emit that was called from `origin`. Signal-safe.
jfr_status commit_from(jfr_thread& thread, std::uint8_t* end, const jfr_origin& origin) noexcept;

/// While this object exists, a stopping recorder waits and does not free the state that
/// jfr_thread::shared points at. Signal-safe.
class EmitScope {
 public:
  explicit EmitScope(jfr_thread& thread) noexcept : thread_(thread), depth_(raise_depth(thread)) {}
  EmitScope(const EmitScope&) = delete;
  EmitScope& operator=(const EmitScope&) = delete;
  EmitScope(EmitScope&&) = delete;
  EmitScope& operator=(EmitScope&&) = delete;
  ~EmitScope() { restore_depth(thread_, depth_); }

 private:
  jfr_thread& thread_;
  std::uint32_t depth_;
};

}  // namespace jfr::detail::recorder

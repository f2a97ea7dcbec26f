// What the typed and the dynamic emit functions share.
#pragma once

#include <cstdint>

#include "recorder/threads/shared_state.hpp"
#include "recorder/threads/thread_state.hpp"

namespace jfr::detail::recorder {

inline bool is_enabled(const threads::SharedState& shared, jfr_type type) noexcept {
  return type != 0 && shared.enabled[threads::id_of(type)].load(std::memory_order_acquire) == type;
}

/// As wire::commit_event, for an emit that was called from `origin`. Signal-safe.
jfr_status commit_from(jfr_thread& thread, std::uint8_t* end, const jfr_origin& origin) noexcept;

/// While this object exists, a stopping recorder waits and does not free the state that
/// jfr_thread::shared points at. Signal-safe.
class EmitScope {
 public:
  explicit EmitScope(jfr_thread& thread) noexcept;
  EmitScope(const EmitScope&) = delete;
  EmitScope& operator=(const EmitScope&) = delete;
  EmitScope(EmitScope&&) = delete;
  EmitScope& operator=(EmitScope&&) = delete;
  ~EmitScope();

 private:
  jfr_thread& thread_;
  std::uint32_t depth_;
};

}  // namespace jfr::detail::recorder

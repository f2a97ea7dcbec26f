#pragma once

#include <cstdint>

#include "runtime/switchboard.hpp"
#include "runtime/thread_state.hpp"

namespace jfr::detail {

inline bool is_enabled(const Switchboard& board, jfr_type type) noexcept {
  return type != 0 && board.enabled[id_of(type)].load(std::memory_order_acquire) == type;
}

/// While it lasts, the recorder does not free what the thread's `board` points at. Signal-safe.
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

}  // namespace jfr::detail

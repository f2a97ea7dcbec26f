#pragma once

#include <array>
#include <atomic>
#include <cstddef>
#include <cstdint>

#include "jvm/java_thread.hpp"
#include "sampling/thread_table.hpp"

namespace jfr::detail::jvm {

/// Finds a Java thread with no help from the JVM. Writers take turns, and readers are signal-safe.
class ThreadDirectory {
 public:
  /// Returns false if too many other threads have keys that collide with this one.
  [[nodiscard]] bool insert(JavaThread& thread) noexcept {
    if (!by_key_.insert(thread.key, &thread)) return false;
    std::size_t place = 0;
    while (place < stacks_used_ && stacks_[place].key != 0) ++place;
    if (place == stacks_.size()) return true;
    stacks_[place].low = thread.stack.low;
    stacks_[place].high = thread.stack.high;
    stacks_[place].key = thread.key;
    if (place == stacks_used_) ++stacks_used_;
    return true;
  }

  /// It returns when no reader has the thread any more.
  void erase(std::int32_t key) noexcept {
    for (std::size_t place = 0; place < stacks_used_; ++place) {
      if (stacks_[place].key == key) stacks_[place].key = 0;
    }
    by_key_.erase(key);
  }

  template <class Use>
  bool visit(std::int32_t key, Use use) noexcept {
    return key != 0 && by_key_.visit(key, use);
  }

  /// The key of the thread on whose stack that is, or 0.
  std::int32_t owner_of(std::uintptr_t sp) const noexcept {
    for (std::size_t place = 0, used = stacks_used_; place < used; ++place) {
      const Stack& stack = stacks_[place];
      const std::int32_t key = stack.key;
      if (key != 0 && os::StackRange{stack.low, stack.high}.contains(sp) && stack.key == key)
        return key;
    }
    return 0;
  }

 private:
  struct Stack {
    std::atomic<std::uintptr_t> low;
    std::atomic<std::uintptr_t> high;
    std::atomic<std::int32_t> key;
  };

  sampling::ThreadTable<JavaThread> by_key_;
  std::array<Stack, 32768> stacks_;
  std::atomic<std::size_t> stacks_used_;
};

}  // namespace jfr::detail::jvm

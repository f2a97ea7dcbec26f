#pragma once

#include <array>
#include <atomic>
#include <cstddef>
#include <cstdint>

#include "os/wakeup.hpp"

namespace jfr::detail::sampling {

/// From a thread's id to a T, for signal handlers, which cannot use thread-local storage. It is all
/// zeros when empty, so a static one costs no memory until it is used. Writers take turns.
template <class T>
class ThreadTable {
 public:
  /// The id is not in the table. False if there is no room near its place.
  bool insert(std::int32_t id, T* value) noexcept {
    for (std::size_t step = 0; step < kWindow; ++step) {
      Slot& slot = slot_of(id, step);
      if (slot.id.load() != 0) continue;
      slot.value = value;
      slot.id = id;
      return true;
    }
    return false;
  }

  /// It returns when no handler has the value any more.
  void erase(std::int32_t id) noexcept {
    for (std::size_t step = 0; step < kWindow; ++step) {
      Slot& slot = slot_of(id, step);
      if (slot.id.load() != id) continue;
      slot.id = 0;
      os::wait_until([&] { return slot.visitors.load() == 0; });
    }
  }

  /// Calls `use` with the value, if there is one. Signal-safe.
  template <class Use>
  bool visit(std::int32_t id, Use use) noexcept {
    for (std::size_t step = 0; step < kWindow; ++step) {
      Slot& slot = slot_of(id, step);
      if (slot.id.load(std::memory_order_relaxed) != id) continue;
      slot.visitors.fetch_add(1);
      const bool found = slot.id.load() == id;
      if (found) use(*slot.value.load());
      slot.visitors.fetch_sub(1);
      return found;
    }
    return false;
  }

 private:
  // Ids are handed out in sequence, so they rarely collide. A bounded search needs no tombstones.
  static constexpr std::size_t kSlots = 65536;
  static constexpr std::size_t kWindow = 64;

  struct Slot {
    std::atomic<std::int32_t> id;
    std::atomic<std::uint32_t> visitors;
    std::atomic<T*> value;
  };

  Slot& slot_of(std::int32_t id, std::size_t step) noexcept {
    return slots_[(static_cast<std::size_t>(id) + step * 1021) % kSlots];
  }

  std::array<Slot, kSlots> slots_;
};

}  // namespace jfr::detail::sampling

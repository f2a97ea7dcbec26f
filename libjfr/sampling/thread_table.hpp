// A hash table in which a signal handler finds its thread's data.
#pragma once

#include <array>
#include <atomic>
#include <cstddef>
#include <cstdint>

#include "os/wakeup.hpp"

namespace jfr::detail::sampling {

/// Maps a thread id to a T, for signal handlers, which cannot use thread-local storage. An empty
/// table is all zeros, so it costs no memory until it is used. Callers of insert() and erase() must
/// exclude each other.
template <class T>
class ThreadTable {
 public:
  /// Adds an id that is not in the table. It returns false if all of the id's possible slots are
  /// taken.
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

  /// Removes the id, and waits until no handler is using its value.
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
  // The kernel hands out ids in sequence, so they rarely collide. A search always tries kWindow
  // slots, so an erased slot needs no tombstone.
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

// Finds a chunk's constants by their type and key.
#pragma once

#include <tsl/robin_map.h>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "format/record.hpp"
#include "read/plans.hpp"

namespace jfr::detail::read {

/// A hash for keys whose low bits are alike, as the JDK's are. Its seed differs from run to run, so
/// no file can hold keys that all collide. The order of a map must therefore never show in the
/// output.
class KeyHash {
 public:
  std::size_t operator()(std::uint64_t key) const noexcept {
    key = (key ^ seed_) * 0x9E3779B97F4A7C15;
    key = (key ^ key >> 32) * 0xD6E8FEB86659FD93;
    return static_cast<std::size_t>(key ^ key >> 32);
  }
  static std::uint64_t seed();

 private:
  std::uint64_t seed_ = seed();
};

/// Empties a hash map. Unlike clear(), this takes time in proportion to the map's current size, and
/// not to the largest size that it ever had.
template <class Map>
void clear_and_shrink(Map& map) {
  map = Map(2 * map.size());
}

/// Calls on_pool(type, count, begin) for each pool of a checkpoint, and then on_entry(type, key,
/// begin, value) for each of its sound entries. Returns empty text, or else the reason why it
/// stopped, worded to complete the sentence "the checkpoint ...".
template <class OnPool, class OnEntry>
std::string walk_checkpoint(const Plans& plans, const format::Record& record, OnPool on_pool,
                            OnEntry on_entry) {
  format::Cursor cursor = record.cursor();
  for (std::size_t pools = format::CheckpointHead::read(cursor).pools; pools > 0 && cursor.ok();
       --pools) {
    const std::uint8_t* const pool_begin = cursor.at();
    const format::TypeId id = cursor.varint();
    const std::size_t count = cursor.count();
    const model::Layout* type = plans.types().find(id);
    if (type == nullptr || !type->defect.empty()) {
      if (count == 0) continue;
      return type == nullptr ? "has a pool of the undeclared type " + std::to_string(id)
                             : "has a pool that cannot be decoded: " + type->defect;
    }
    on_pool(*type, count, pool_begin);
    for (std::size_t left = count; left > 0; --left) {
      const std::uint8_t* const begin = cursor.at();
      // The processor's own prefetching stops at each page.
      __builtin_prefetch(begin + std::min<std::size_t>(cursor.remaining(), 2048));
      const std::uint64_t key = cursor.varint();
      const std::uint8_t* const value = cursor.at();
      plans.skip_value(*type, cursor);
      if (!cursor.ok())
        return format::describe(cursor.fault()) + (" in the pool of " + type->name());
      on_entry(*type, key, begin, base::Bytes(value, cursor.at()));
    }
  }
  return cursor.ok() ? "" : format::describe(cursor.fault());
}

/// The address of each of a chunk's constants. The constants are numbered in file order, so that a
/// job can keep its own data about them in an array.
class PoolIndex {
 public:
  static constexpr std::uint32_t kNone = UINT32_MAX;

  /// Adds the constants of a checkpoint. Where checkpoints disagree on a key, the first one wins.
  /// The result is that of walk_checkpoint().
  std::string add(const Plans& plans, const format::Record& checkpoint,
                  std::uint64_t max_constants);
  /// Call it after the last add(), and before any look-up.
  void finish();
  /// Whether constants were left out because of the limit "constants".
  bool overflowed() const { return overflowed_; }

  std::size_t size() const { return values_.size(); }
  std::uint32_t number_of(const model::Layout& type, std::uint64_t key) const {
    if (type.index >= pools_.size()) return kNone;
    const Pool& pool = pools_[type.index];
    if (key - pool.first_key < pool.by_near_key.size())
      return pool.by_near_key[key - pool.first_key];
    const auto found = pool.by_key.find(key);
    return found == pool.by_key.end() ? kNone : found->second;
  }
  /// The address of the constant with that number.
  const std::uint8_t* value(std::uint32_t number) const { return values_[number]; }
  /// The address of the constant with that key, or null if there is none.
  const std::uint8_t* find(const model::Layout& type, std::uint64_t key) const {
    const std::uint32_t number = number_of(type, key);
    return number == kNone ? nullptr : values_[number];
  }

 private:
  // Keys that lie close together, as those of a JDK's stacks do, are in an array. Its range must be
  // known first, so constants stay in waiting_ until finish(), or until there are very many.
  struct Pool {
    void make_room();
    bool insert(std::uint64_t key, std::uint32_t number);

    std::uint64_t first_key = UINT64_MAX;  // the key of by_near_key[0]
    std::uint64_t last_key = 0;
    std::size_t count = 0;
    bool has_room = false;  // the three above no longer change
    std::vector<std::uint32_t> by_near_key;
    tsl::robin_map<std::uint64_t, std::uint32_t, KeyHash> by_key;
  };
  struct Waiting {
    std::size_t pool = 0;
    std::uint64_t key = 0;
    const std::uint8_t* value = nullptr;
  };

  void place_waiting();

  std::vector<Pool> pools_;  // by Layout::index
  std::vector<const std::uint8_t*> values_;
  std::vector<Waiting> waiting_;
  bool overflowed_ = false;
};

}  // namespace jfr::detail::read

#pragma once

#include <tsl/robin_map.h>

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "format/record.hpp"
#include "read/plans.hpp"

namespace jfr::detail::read {

/// Spreads keys whose low bits are alike, as the JDK's are. Its seed differs from run to run, so no
/// file can hold keys that all collide; never let a map's order show in the output.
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

/// Empties a hash map in a time that goes by what it holds now, not by the most that it ever held.
template <class Map>
void clear_and_shrink(Map& map) {
  map = Map(2 * map.size());
}

/// Calls on_pool(type, count, begin) for each pool of a checkpoint, and then
/// on_entry(type, key, begin, value) for each of its sound entries.
/// Returns what stopped it, as the end of the sentence "the checkpoint ...", or nothing.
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

/// Where each of a chunk's constants is. They are numbered in file order, so that a job can keep
/// what it knows of each in an array.
class PoolIndex {
 public:
  static constexpr std::uint32_t kNone = UINT32_MAX;

  /// Where checkpoints disagree on a key, the one added first wins.
  /// Returns what walk_checkpoint() does.
  std::string add(const Plans& plans, const format::Record& checkpoint,
                  std::uint64_t max_constants);
  /// Call it after the last add(). Keys that lie close together, as a JDK's stacks do, go in an
  /// array.
  void compact();
  /// Whether constants were left out for being too many.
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
  /// The constant's first byte.
  const std::uint8_t* value(std::uint32_t number) const { return values_[number]; }
  /// The same, or null.
  const std::uint8_t* find(const model::Layout& type, std::uint64_t key) const {
    const std::uint32_t number = number_of(type, key);
    return number == kNone ? nullptr : values_[number];
  }

 private:
  // Every frame refers to a frame type, whose keys are small.
  static constexpr std::uint64_t kSmallKeys = 256;

  struct Pool {
    std::uint64_t first_key = 0;  // of by_near_key
    std::vector<std::uint32_t> by_near_key;
    tsl::robin_map<std::uint64_t, std::uint32_t, KeyHash> by_key;
  };

  std::vector<Pool> pools_;  // by Layout::index
  std::vector<const std::uint8_t*> values_;
  bool overflowed_ = false;
};

}  // namespace jfr::detail::read

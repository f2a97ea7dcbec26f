#pragma once

#include <tsl/robin_map.h>

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "format/record.hpp"
#include "read/plans.hpp"

namespace jfr::detail {

/// Spreads keys whose low bits are alike, as the JDK's are.
struct KeyHash {
  std::size_t operator()(std::uint64_t key) const noexcept {
    key = (key ^ key >> 32) * 0x9E3779B97F4A7C15;
    return static_cast<std::size_t>(key ^ key >> 29);
  }
};

/// Calls on_pool(type, count, begin) for each pool of a checkpoint, and then
/// on_entry(type, key, begin, value) for each of its sound entries.
/// Returns what stopped it, as the end of the sentence "the checkpoint ...", or nothing.
template <class OnPool, class OnEntry>
std::string walk_checkpoint(const Plans& plans, const Record& record, OnPool on_pool,
                            OnEntry on_entry) {
  Cursor cursor = record.cursor();
  for (std::size_t pools = CheckpointHead::read(cursor).pools; pools > 0 && cursor.ok(); --pools) {
    const std::uint8_t* const pool_begin = cursor.at();
    const TypeId id = cursor.varint();
    const std::size_t count = cursor.count();
    const Layout* type = plans.types().find(id);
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
      if (!cursor.ok()) return describe(cursor.fault()) + (" in the pool of " + type->name());
      on_entry(*type, key, begin, Bytes(value, cursor.at()));
    }
  }
  return cursor.ok() ? "" : describe(cursor.fault());
}

/// Where each of a chunk's constants is.
class PoolIndex {
 public:
  /// Where checkpoints disagree on a key, the one added first wins.
  /// Returns what walk_checkpoint() does.
  std::string add(const Plans& plans, const Record& checkpoint);

  /// The constant's first byte, or null.
  const std::uint8_t* find(const Layout& type, std::uint64_t key) const {
    if (type.index >= pools_.size()) return nullptr;
    const Pool& pool = pools_[type.index];
    const auto found = pool.find(key);
    return found == pool.end() ? nullptr : found->second;
  }

 private:
  using Pool = tsl::robin_map<std::uint64_t, const std::uint8_t*, KeyHash>;
  std::vector<Pool> pools_;  // by Layout::index
};

}  // namespace jfr::detail

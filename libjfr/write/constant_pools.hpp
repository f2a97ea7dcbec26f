// The writer's constant pools.
#pragma once

#include <cstddef>
#include <cstdint>
#include <deque>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include <jfr/result.hpp>

#include "base/buffer.hpp"
#include "format/cursor.hpp"
#include "model/type_table.hpp"

namespace jfr::detail::write {

using Key = std::uint64_t;

/// Keeps interned constants as their encoded bytes, and tracks which of them the current chunk
/// still needs. A constant can refer only to older ones, so there are no cycles.
class ConstantPools {
 public:
  /// Checks an encoded value, and gives the key that all values with these bytes have.
  Result<Key> intern(const model::Layout& type, base::Bytes value);

  /// Checks an event's fields from position `first` on. If they are well formed, the constants that
  /// they use, directly or not, go into the next checkpoint unless this chunk has them already.
  Status use(const model::Layout& type, std::size_t first, base::Bytes fields);

  std::size_t pending_pools() const { return pending_pools_.size(); }
  std::size_t pending_size() const { return pending_size_; }
  /// Appends the pending pools, none of them empty.
  void write_pending(base::Buffer& out);
  /// Drops what is pending. The new chunk has no constants yet, so each is written again on its
  /// next use.
  void start_chunk();

  /// An estimate of the bytes held.
  std::size_t memory() const { return memory_; }
  /// Frees all constants. Their keys are refused from now on.
  void forget();

 private:
  struct Entry {
    std::string bytes;
    std::uint64_t chunk = 0;  // the last chunk that it was written to
  };
  struct Pool {
    const model::Layout* type = nullptr;
    // The JDK keeps a key's value from the previous chunk, so keys are never reused.
    Key first_key = 1;
    std::deque<Entry> entries;
    std::unordered_map<std::string_view, Key> keys;
    base::Buffer pending;
    std::size_t pending_count = 0;
  };
  struct Reference {
    const model::Layout* type;
    Key key;
  };

  void drop_pending();
  Pool& pool_of(const model::Layout& type);
  Entry* find(const model::Layout& type, Key key);
  // These push each reference that they pass onto references_. They return why the value is
  // malformed, or empty text.
  std::string walk_value(const model::Layout& type, format::Cursor& cursor);
  std::string walk_fields(const model::Layout& type, std::size_t first, format::Cursor& cursor);
  std::string walk_slot(const model::Slot& slot, format::Cursor& cursor);
  bool has_sound_descriptor(const model::Layout& method, base::Bytes value);

  std::deque<Pool> pools_;  // by Layout::index
  std::vector<Pool*> pending_pools_;
  std::vector<Reference> references_;
  std::size_t pending_size_ = 0;
  std::size_t memory_ = 0;
  std::uint64_t chunk_ = 1;
};

}  // namespace jfr::detail::write

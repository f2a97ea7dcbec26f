// Collects the constants of a rewritten recording, and gives them their keys.
#pragma once

#include <tsl/robin_map.h>

#include <cstddef>
#include <cstdint>
#include <map>
#include <set>

#include <jfr/datum.hpp>

#include "model/type_table.hpp"
#include "rewrite/fingerprint.hpp"

namespace jfr::detail::rewrite {

/// Equal values get the same key in every chunk, and a key never gets another value. The JDK needs
/// both: it keeps values from the previous chunk, and it groups by key.
class OutputPools {
 public:
  /// The key that means null, because no pool of that type defines it.
  static std::uint64_t null_key(const model::Layout& type) {
    return type.role == model::Role::frame_type ? kKeptKeys : 0;
  }

  /// Adds the value to the current chunk unless it is there already, and returns its key.
  /// `source_key` is its key in the input.
  std::uint64_t intern(const model::Layout& type, base::Bytes value,
                       std::uint64_t source_key = UINT64_MAX);

  /// Appends a field's value, and matches the members of `value` to fields by name. A field without
  /// a matching member is zero or null, so this works with any producer's types.
  void make(const model::Slot& slot, const Datum& value, base::Buffer& out, std::size_t depth = 0);
  std::uint64_t make_constant(const model::Layout& type, const Datum& value, base::Buffer& scratch,
                              std::size_t depth = 0);

  /// The size of the current chunk's constants in bytes.
  std::size_t size() const { return size_; }
  /// Appends the current chunk's checkpoint, and begins the next chunk.
  void write_checkpoint(std::int64_t ticks, base::Buffer& out);

 private:
  // Some converters know a frame type by its key, so keys below this are kept where they can be.
  static constexpr std::uint64_t kKeptKeys = 127;

  struct Known {
    std::uint64_t key = 0;
    std::uint64_t chunk = 0;  // the last chunk that holds the value
  };
  struct Pool {
    std::uint64_t next_key = 1;
    std::set<std::uint64_t> kept_keys;
    std::size_t count = 0;
    base::Buffer entries;
  };

  void make_value(const model::Layout& type, const Datum& value, base::Buffer& out,
                  std::size_t depth);

  tsl::robin_map<Fingerprint, Known, Fingerprint::Hash> known_;
  std::map<format::TypeId, Pool> pools_;
  std::uint64_t chunk_ = 1;
  std::size_t size_ = 0;
};

}  // namespace jfr::detail::rewrite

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

/// The constants of a rewritten recording. Equal values get one key, in every chunk, and no key
/// ever gets another value: the JDK keeps values from the previous chunk, and groups by key.
class OutputPools {
 public:
  /// The key that no pool of that type defines.
  static std::uint64_t null_key(const model::Layout& type) {
    return type.role == model::Role::frame_type ? kKeptKeys : 0;
  }

  /// Puts the value in the current chunk, unless it is there. `source_key` is what it had before.
  std::uint64_t intern(const model::Layout& type, base::Bytes value,
                       std::uint64_t source_key = UINT64_MAX);

  /// Appends a field's value, taking the members of `value` by name. What has no counterpart there
  /// is zero or null, so any producer's types will do.
  void make(const model::Slot& slot, const Datum& value, base::Buffer& out, std::size_t depth = 0);
  std::uint64_t make_constant(const model::Layout& type, const Datum& value, base::Buffer& scratch,
                              std::size_t depth = 0);

  /// Bytes in the current chunk.
  std::size_t size() const { return size_; }
  /// Appends the current chunk's checkpoint, and starts on the next.
  void write_checkpoint(std::int64_t ticks, base::Buffer& out);

 private:
  // Some converters know a frame type by its key, so keys below this are kept where they can be.
  static constexpr std::uint64_t kKeptKeys = 127;

  struct Known {
    std::uint64_t key = 0;
    std::uint64_t chunk = 0;  // the last that has it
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

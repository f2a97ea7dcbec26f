// The fast path for copying events that are a flat row of numbers, keys and strings.
#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "read/chunk.hpp"
#include "rewrite/translation.hpp"
#include "scan/flat_fields.hpp"

namespace jfr::detail::rewrite {

/// Copies a flat event if all its constants have been copied already. The bytes are the same as a
/// ValueCopier would write. Thread-safe.
class FlatCopier {
 public:
  /// If `keeps_text` is false, it refuses every event that has a string, since that may need
  /// redaction.
  FlatCopier(const read::Chunk& chunk, const Translation& translation, std::int64_t origin_nanos,
             bool keeps_text);

  /// Records the output key of the constant with that number.
  void publish(std::uint32_t number, std::uint64_t key) {
    if (key < UINT32_MAX)
      keys_[number].store(static_cast<std::uint32_t>(key + 1), std::memory_order_relaxed);
  }

  /// Appends the event's record. Returns false if the event needs a ValueCopier or is unsound.
  bool copy(const model::Layout& type, const format::Record& record, base::Buffer& out) const;

 private:
  enum class Op : std::uint8_t { varint, key, timestamp, timespan, bytes, string };
  struct Step {
    Op op;
    std::uint8_t size = 0;                // of `bytes`
    const model::Layout* type = nullptr;  // of `key` and `string`
  };
  struct Plan {
    std::vector<Step> steps;  // empty if the type is not flat
    format::TypeId id = 0;
  };

  static Plan plan_for(const Translation::Target& target, bool keeps_text);
  /// Returns the constant's output key plus one, or 0 if it has none yet.
  std::uint32_t published(const model::Layout& type, std::uint64_t key) const;
  /// These copy one field. They return the end of the copy, or null if they cannot copy it.
  std::uint8_t* number(const Step& step, scan::FlatCursor& in, std::uint8_t* to) const;
  std::uint8_t* string(const Step& step, scan::FlatCursor& in, std::uint8_t* to) const;

  const read::Chunk& chunk_;
  const read::PoolIndex& index_;
  std::int64_t origin_nanos_;
  std::vector<Plan> plans_;                       // by Layout::index
  std::vector<std::atomic<std::uint32_t>> keys_;  // by the constant's number in the PoolIndex
};

}  // namespace jfr::detail::rewrite

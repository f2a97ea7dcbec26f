#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "read/chunk.hpp"
#include "rewrite/translation.hpp"
#include "scan/flat_fields.hpp"

namespace jfr::detail::rewrite {

/// Copies the events of a chunk that are flat and whose constants have been copied, to the bytes
/// that a ValueCopier would give. Thread-safe.
class FlatCopier {
 public:
  /// With `keeps_text` false, it leaves every event that has a string.
  FlatCopier(const read::Chunk& chunk, const Translation& translation, std::int64_t origin_nanos,
             bool keeps_text);

  /// The constant of that number has this key in the output.
  void publish(std::uint32_t number, std::uint64_t key) {
    if (key < UINT32_MAX)
      keys_[number].store(static_cast<std::uint32_t>(key + 1), std::memory_order_relaxed);
  }

  /// Appends the event's record. If it cannot, or the event is unsound, it gives false.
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
  /// The output's key plus one; 0 if there is none yet.
  std::uint32_t published(const model::Layout& type, std::uint64_t key) const;
  /// These copy one field and give the end of the copy; null if they cannot.
  std::uint8_t* number(const Step& step, scan::FlatCursor& in, std::uint8_t* to) const;
  std::uint8_t* string(const Step& step, scan::FlatCursor& in, std::uint8_t* to) const;

  const read::Chunk& chunk_;
  const read::PoolIndex& index_;
  std::int64_t origin_nanos_;
  std::vector<Plan> plans_;                       // by Layout::index
  std::vector<std::atomic<std::uint32_t>> keys_;  // by number
};

}  // namespace jfr::detail::rewrite

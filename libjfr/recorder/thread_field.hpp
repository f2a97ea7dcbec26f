// A quick way into the file for events whose only constant is the thread that emitted them, which
// is the shape of most events that the JDK writes.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

#include "base/buffer.hpp"
#include "recorder/threads/shared_state.hpp"

namespace jfr::detail::recorder {

/// The id of a record whose size has one byte, or 0, which no event type has, for a longer record.
inline std::size_t id_of_short_record(const std::uint8_t* record) {
  if (static_cast<std::int8_t>(record[0]) <= 0) return 0;
  return record[1] < 0x80 ? record[1] : (record[1] & 0x7fU) | unsigned{record[2]} << 7;
}

/// Whether the type has no string to check and no constant to intern, so that its values are final.
bool is_final_as_emitted(const model::Layout& type);

/// Knows where each event type has its thread, if the rest of its records can be copied unchanged.
class ThreadFields {
 public:
  void add(const model::Layout& event);

  /// Where an emitted record names its emitting thread. It is null unless the record is short, and
  /// that thread is its only constant.
  const std::uint8_t* find_in(const std::uint8_t* record) const;

  struct Run {
    std::size_t bytes = 0;
    std::uint64_t events = 0;
  };
  /// Appends the records from `begin` on to `out`, with `key` as their thread. It stops at the
  /// first that find_in() refuses, or that starts at `limit` or later.
  Run copy(const std::uint8_t* begin, const std::uint8_t* limit, std::uint64_t key,
           base::Buffer& out) const;

 private:
  struct Place {
    std::uint8_t integers_before = 0;  // with the type's id; 0 if the type has another shape
    bool precedes_stack = false;
  };

  std::array<Place, threads::kMaxRecorderTypes> places_ = {};
};

}  // namespace jfr::detail::recorder

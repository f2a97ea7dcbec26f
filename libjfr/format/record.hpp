// The framing of a record: its size (which includes the size's own bytes), a type id and a payload.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>

#include "base/buffer.hpp"
#include "format/cursor.hpp"

namespace jfr::detail::format {

using TypeId = std::uint64_t;

inline constexpr TypeId kMetadataRecord = 0;
inline constexpr TypeId kCheckpointRecord = 1;
inline constexpr TypeId kFirstTypeId = 2;

/// The bit of a checkpoint's kind that tells a streaming reader that a flush ends here.
inline constexpr std::uint8_t kFlushCheckpoint = 1;

struct Record {
  TypeId type = 0;
  const std::uint8_t* begin = nullptr;
  const std::uint8_t* payload = nullptr;
  const std::uint8_t* end = nullptr;

  std::size_t size() const { return static_cast<std::size_t>(end - begin); }
  Cursor cursor() const { return {payload, end}; }
};

/// Returns the record at `at`, or nothing if its size is too small for its own framing or runs past
/// `limit`.
[[gnu::always_inline]] inline std::optional<Record> read_record(const std::uint8_t* at,
                                                                const std::uint8_t* limit) {
  std::uint64_t size = 0;
  TypeId type = 0;
  const std::uint8_t* payload = nullptr;
  if (limit - at >= 3 && (at[0] | (at[1] & at[2])) < 0x80) [[likely]] {
    // The usual case: a size of one byte and a type id of one or two. It has no branches, because
    // finding the next record depends on it.
    const unsigned longer = at[1] >> 7U;
    size = at[0];
    type = (at[1] & 0x7FU) | (at[2] * longer) << 7U;
    payload = at + 2 + longer;
  } else {
    Cursor cursor(at, limit);
    size = cursor.varint();
    type = cursor.varint();
    if (!cursor.ok()) return std::nullopt;
    payload = cursor.at();
  }
  if (size > static_cast<std::uint64_t>(limit - at) ||
      size < static_cast<std::uint64_t>(payload - at))
    return std::nullopt;
  return Record{.type = type, .begin = at, .payload = payload, .end = at + size};
}

constexpr std::size_t varint_size(std::uint64_t value) {
  std::size_t size = 1;
  for (; size < wire::kMaxVarintSize && value >= 0x80; value >>= 7) ++size;
  return size;
}

/// Returns a record's total size, given the bytes of its type id and payload. Adding the size's own
/// bytes can make the size one byte longer.
constexpr std::size_t record_size(std::size_t body) {
  return body + varint_size(body + varint_size(body));
}

inline void append_record(base::Buffer& out, TypeId type, base::Bytes payload) {
  out.encode_varint(record_size(varint_size(type) + payload.size()));
  out.encode_varint(type);
  out.append(payload);
}

/// What a checkpoint holds before its pools.
struct CheckpointHead {
  std::int64_t start_ticks = 0;
  std::int64_t previous = 0;  ///< Signed distance to the previous checkpoint; 0 ends the chain.
  std::uint8_t kind = 0;
  std::size_t pools = 0;

  static CheckpointHead read(Cursor& cursor) {
    CheckpointHead head;
    head.start_ticks = static_cast<std::int64_t>(cursor.varint());
    cursor.varint();  // duration
    head.previous = static_cast<std::int64_t>(cursor.varint());
    head.kind = cursor.byte();
    head.pools = cursor.count();
    return head;
  }

  void write(base::Buffer& out) const {
    out.encode(start_ticks);
    out.encode_varint(0);  // duration
    out.encode(previous);
    out.encode(kind);
    out.encode_varint(pools);
  }
};

}  // namespace jfr::detail::format

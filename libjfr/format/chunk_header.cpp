// Encodes and decodes a chunk's header.
#include "format/chunk_header.hpp"

#include <algorithm>

#include "format/cursor.hpp"

namespace jfr::detail::format {

ChunkHeader ChunkHeader::decode(base::Bytes bytes) {
  Cursor cursor(bytes);
  cursor.take(kChunkMagic.size());
  ChunkHeader header;
  header.major = cursor.big_endian<std::uint16_t>();
  header.minor = cursor.big_endian<std::uint16_t>();
  for (auto* field : {&header.size, &header.checkpoint_offset, &header.metadata_offset}) {
    *field = cursor.big_endian<std::uint64_t>();
  }
  for (auto* field : {&header.start_nanos, &header.duration_nanos, &header.start_ticks,
                      &header.ticks_per_second}) {
    *field = static_cast<std::int64_t>(cursor.big_endian<std::uint64_t>());
  }
  header.state = cursor.byte();
  cursor.take(2);
  header.flags = cursor.byte();
  return header;
}

std::array<std::uint8_t, ChunkHeader::kSize> ChunkHeader::encode() const {
  std::array<std::uint8_t, kSize> bytes{};
  std::uint8_t* out = std::ranges::copy(kChunkMagic, bytes.data()).out;
  out = wire::put_big_endian(out, major);
  out = wire::put_big_endian(out, minor);
  for (const auto field : {size, checkpoint_offset, metadata_offset}) {
    out = wire::put_big_endian(out, field);
  }
  for (const auto field : {start_nanos, duration_nanos, start_ticks, ticks_per_second}) {
    out = wire::put_big_endian(out, static_cast<std::uint64_t>(field));
  }
  out[0] = state;
  out[3] = flags;
  return bytes;
}

}  // namespace jfr::detail::format

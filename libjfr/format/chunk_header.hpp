// The header of a chunk.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <string_view>

#include "base/buffer.hpp"
#include "base/internal_api.hpp"

namespace jfr::detail::format {

inline constexpr std::string_view kChunkMagic{"FLR\0", 4};

inline bool starts_with_magic(base::Bytes bytes) {
  return base::as_text(bytes).starts_with(kChunkMagic);
}

/// The 68 big-endian bytes that start a chunk.
struct ChunkHeader {
  static constexpr std::size_t kSize = 68;
  static constexpr std::uint8_t kFinished = 0;            ///< A value of `state`.
  static constexpr std::uint8_t kCompressedIntegers = 1;  ///< A bit of `flags`.
  static constexpr std::uint8_t kLastChunk = 2;           ///< A bit of `flags`.

  std::uint16_t major = 2;
  std::uint16_t minor = 1;
  std::uint64_t size = kSize;
  std::uint64_t checkpoint_offset = 0;
  std::uint64_t metadata_offset = 0;
  std::int64_t start_nanos = 0;
  std::int64_t duration_nanos = 0;
  std::int64_t start_ticks = 0;
  std::int64_t ticks_per_second = 0;
  std::uint8_t state = kFinished;
  std::uint8_t flags = kCompressedIntegers;

  /// Decodes a header. If `bytes` is too short, the missing fields are zero.
  JFR_INTERNAL_API static ChunkHeader decode(base::Bytes bytes);
  JFR_INTERNAL_API std::array<std::uint8_t, kSize> encode() const;

  bool finished() const { return state == kFinished; }
  bool never_flushed() const { return metadata_offset == 0 && checkpoint_offset == 0; }
  bool readable_version() const { return major == 1 || major == 2; }
};

}  // namespace jfr::detail::format

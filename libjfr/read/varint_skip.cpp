#include "read/varint_skip.hpp"

#ifdef __x86_64__
#include <immintrin.h>
#endif

#include <bit>
#include <cstdint>

namespace jfr::detail::read {
namespace {

#ifdef __x86_64__
// Sets bit n of the result if bits n to n + 7 are all set. Eight continuation bytes in a row start
// a nine-byte varint, whose last byte ends it whatever its top bit is.
template <class Mask>
Mask runs_of_eight(Mask continued) {
  continued &= continued >> 1;
  continued &= continued >> 2;
  return continued & continued >> 4;
}

// NOLINTBEGIN(portability-simd-intrinsics): chosen at run time, beside a portable path
[[gnu::target("avx2")]] inline std::uint32_t top_bits_avx2(const std::uint8_t* at) {
  return static_cast<std::uint32_t>(
      _mm256_movemask_epi8(_mm256_loadu_si256(reinterpret_cast<const __m256i*>(at))));
}

// Advances by a fixed stride, so that no load depends on the previous one. It stops before the last
// varint or a nine-byte one, and returns how many varints it has skipped.
[[gnu::target("avx2,bmi,bmi2,lzcnt,popcnt")]] inline std::size_t stride_avx2(format::Cursor& cursor,
                                                                             std::size_t count) {
  // Eight more bytes are loaded, to see nine-byte varints that start in these.
  constexpr std::size_t kStride = 56;
  std::size_t passed = 0;
  std::size_t to_last_end = 0;
  for (std::size_t offset = 0; offset + 64 <= cursor.remaining(); offset += kStride) {
    const std::uint8_t* const at = cursor.at() + offset;
    const std::uint64_t continued = top_bits_avx2(at) | std::uint64_t{top_bits_avx2(at + 32)} << 32;
    const std::uint64_t ends = ~continued << (64 - kStride);
    const auto found = static_cast<std::size_t>(std::popcount(ends));
    if (runs_of_eight(continued) != 0 || passed + found >= count) break;
    passed += found;
    to_last_end = offset + kStride - static_cast<std::size_t>(std::countl_zero(ends));
  }
  cursor.take(to_last_end);
  return passed;
}

[[gnu::target("avx2,bmi,bmi2,lzcnt,popcnt")]] void skip_varints_avx2(format::Cursor& cursor,
                                                                     std::size_t count) {
  // Every block starts where a varint does.
  while (count > 0 && cursor.remaining() >= 32) {
    if (count > 32) count -= stride_avx2(cursor, count);
    if (cursor.remaining() < 32) break;
    const std::uint32_t continued = top_bits_avx2(cursor.at());
    const std::uint32_t runs = runs_of_eight(continued);
    const std::uint32_t ends = ~continued & (runs - 1) & ~runs;  // up to the first run
    const auto found = static_cast<std::size_t>(std::popcount(ends));
    if (found >= count) {
      cursor.take(
          static_cast<std::size_t>(std::countr_zero(_pdep_u32(1U << ((count - 1) % 32), ends))) +
          1);
      return;
    }
    cursor.take(found == 0 ? wire::kMaxVarintSize
                           : 32 - static_cast<std::size_t>(std::countl_zero(ends)));
    count -= found == 0 ? 1 : found;
  }
  skip_varints_portable(cursor, count);
}
// NOLINTEND(portability-simd-intrinsics)
#endif

}  // namespace

void skip_varints_portable(format::Cursor& cursor, std::size_t count) {
  constexpr std::uint64_t kTopBits = 0x8080808080808080;
  // Skip eight bytes at a time, as long as eight bytes cannot hold more varints than are left.
  while (count >= 8 && cursor.remaining() >= wire::kMaxVarintSize) {
    format::Cursor ahead = cursor;
    const std::uint64_t ends = ~ahead.big_endian<std::uint64_t>() & kTopBits;
    cursor.take(ends == 0 ? wire::kMaxVarintSize
                          : 8 - static_cast<std::size_t>(std::countr_zero(ends)) / 8);
    count -= ends == 0 ? 1 : static_cast<std::size_t>(std::popcount(ends));
  }
  for (; count > 0 && cursor.ok(); --count) cursor.varint();
}

SkipVarints vector_skip_varints() {
#ifdef __x86_64__
  if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi2")) return skip_varints_avx2;
#endif
  return nullptr;
}

void skip_many_varints(format::Cursor& cursor, std::size_t count) {
  static const SkipVarints vector = vector_skip_varints();
  (vector != nullptr ? vector : skip_varints_portable)(cursor, count);
}

}  // namespace jfr::detail::read

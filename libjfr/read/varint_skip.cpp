#include "read/varint_skip.hpp"

#ifdef __x86_64__
#include <immintrin.h>
#endif

#include <bit>
#include <cstdint>

namespace jfr::detail {
namespace {

#ifdef __x86_64__
// NOLINTBEGIN(portability-simd-intrinsics): chosen at run time, beside a portable path
[[gnu::target("avx2,bmi,bmi2,lzcnt,popcnt")]] void skip_varints_avx2(Cursor& cursor,
                                                                     std::size_t count) {
  // Every block starts where a varint does.
  while (count > 0 && cursor.remaining() >= 32) {
    const __m256i block = _mm256_loadu_si256(reinterpret_cast<const __m256i*>(cursor.at()));
    const auto continued = static_cast<std::uint32_t>(_mm256_movemask_epi8(block));
    // Eight continued bytes in a row start a nine-byte varint, whose last byte ends it whatever its
    // top bit is. Count only up to the first of those.
    std::uint32_t runs = continued & continued >> 1;
    runs &= runs >> 2;
    runs &= runs >> 4;
    const std::uint32_t ends = ~continued & (runs - 1) & ~runs;
    const auto found = static_cast<std::size_t>(std::popcount(ends));
    if (found >= count) {
      cursor.take(static_cast<std::size_t>(std::countr_zero(_pdep_u32(1U << (count - 1), ends))) +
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

void skip_varints_portable(Cursor& cursor, std::size_t count) {
  constexpr std::uint64_t kTopBits = 0x8080808080808080;
  // Eight bytes at a time, while they cannot hold more ends than are wanted.
  while (count >= 8 && cursor.remaining() >= wire::kMaxVarintSize) {
    Cursor ahead = cursor;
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

void skip_many_varints(Cursor& cursor, std::size_t count) {
  static const SkipVarints vector = vector_skip_varints();
  (vector != nullptr ? vector : skip_varints_portable)(cursor, count);
}

}  // namespace jfr::detail

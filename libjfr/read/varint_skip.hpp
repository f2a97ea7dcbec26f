// Skips a run of varints without decoding them. A varint ends at a byte whose top bit is clear, or
// at its ninth byte.
#pragma once

#include <cstddef>

#include "format/cursor.hpp"

namespace jfr::detail::read {

using SkipVarints = void (*)(format::Cursor& cursor, std::size_t count);

void skip_varints_portable(format::Cursor& cursor, std::size_t count);
/// The SIMD implementation that this processor can run, or null if there is none.
SkipVarints vector_skip_varints();
/// Uses the fastest implementation that is available.
void skip_many_varints(format::Cursor& cursor, std::size_t count);

inline void skip_varints(format::Cursor& cursor, std::size_t count) {
  if (count > 2) {
    skip_many_varints(cursor, count);
    return;
  }
  for (; count > 0; --count) cursor.varint();
}

}  // namespace jfr::detail::read

// Formats numbers as Java does.
#pragma once

#include <charconv>
#include <concepts>
#include <cstdint>

#include "base/buffer.hpp"
#include "read/node.hpp"

namespace jfr::detail::print {

template <std::integral Integer>
void append_integer(base::Buffer& out, Integer value) {
  constexpr std::size_t kMaxDigits = 20;
  char* const begin = reinterpret_cast<char*>(out.room(kMaxDigits));
  out.commit(reinterpret_cast<std::uint8_t*>(std::to_chars(begin, begin + kMaxDigits, value).ptr));
}

/// The last `width` digits of a value that is not negative, with leading zeros.
inline void append_digits(base::Buffer& out, std::int64_t value, std::size_t width) {
  std::uint8_t* const begin = out.room(width);
  auto rest = static_cast<std::uint32_t>(value);
  for (std::size_t i = width; i-- > 0; rest /= 10)
    begin[i] = static_cast<std::uint8_t>('0' + rest % 10);
  out.commit(begin + width);
}

/// An integer, unsigned if its field is, or a float or a double as Java's toString() gives it:
/// the shortest digits that read back, as "0.001", "1.0E7", "NaN" or "-Infinity".
void append_number(base::Buffer& out, const read::Node& number);
void append_real(base::Buffer& out, float value);
void append_real(base::Buffer& out, double value);

/// Formats like Java's "%.Nf", which takes the shortest digits and rounds them half up.
void append_fixed(base::Buffer& out, double value, int decimals);

}  // namespace jfr::detail::print

#include "print/numbers.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <string>
#include <string_view>

namespace jfr::detail::print {
namespace {

// A magnitude as 0.DIGITS times ten to the `point`.
struct Decimal {
  std::string digits;
  int point = 0;

  char digit(int position) const {
    return position >= 0 && position < std::ssize(digits)
               ? digits[static_cast<std::size_t>(position)]
               : '0';
  }
};

template <class Floating>
Decimal to_decimal(Floating magnitude) {
  std::array<char, 32> text{};
  char* end = std::to_chars(text.begin(), text.end(), magnitude, std::chars_format::scientific).ptr;
  // Java prints at least two significant digits, so it gives 4.9E-324 and not 5E-324.
  if (text[1] == 'e')
    end = std::to_chars(text.begin(), text.end(), magnitude, std::chars_format::scientific, 1).ptr;
  const std::string_view scientific(text.begin(), end);
  const std::size_t e = scientific.find('e');
  Decimal decimal{text[0] + std::string(scientific.substr(2, e - 2))};
  std::from_chars(text.begin() + e + (text[e + 1] == '+' ? 2 : 1), end, decimal.point);
  ++decimal.point;
  if (decimal.digits.ends_with('0')) decimal.digits.pop_back();
  return decimal;
}

void append_positional(base::Buffer& out, const Decimal& decimal, int decimals) {
  for (int i = std::min(0, decimal.point - 1); i < decimal.point; ++i) out.append(decimal.digit(i));
  out.append('.');
  for (int i = 0; i < decimals; ++i) out.append(decimal.digit(decimal.point + i));
}

// Appends the sign, and the word for NaN or infinity. Returns false if the value is finite, so that
// its digits must follow.
bool append_unless_finite(base::Buffer& out, double value) {
  if (std::signbit(value) && !std::isnan(value)) out.append('-');
  if (!std::isfinite(value)) out.append(std::isnan(value) ? "NaN" : "Infinity");
  return !std::isfinite(value);
}

template <class Floating>
void append_floating(base::Buffer& out, Floating value) {
  if (append_unless_finite(out, value)) return;
  Decimal decimal = to_decimal(std::abs(value));
  const int exponent = decimal.point - 1;
  const bool scientific = exponent < -3 || exponent >= 7;
  if (scientific) decimal.point = 1;
  append_positional(out, decimal,
                    std::max(1, static_cast<int>(decimal.digits.size()) - decimal.point));
  if (!scientific) return;
  out.append('E');
  append_integer(out, exponent);
}

void round_half_up(Decimal& decimal, int kept) {
  if (decimal.digit(kept) < '5') return;
  decimal.digits.resize(static_cast<std::size_t>(kept));
  while (decimal.digits.ends_with('9')) decimal.digits.pop_back();
  if (decimal.digits.empty())
    decimal = {"1", decimal.point + 1};
  else
    ++decimal.digits.back();
}

}  // namespace

void append_number(base::Buffer& out, const read::Node& number) {
  if (read::is_a(number, model::Kind::float32))
    append_floating(out, static_cast<float>(read::floating_of(number)));
  else if (read::is_a(number, model::Kind::float64))
    append_floating(out, read::floating_of(number));
  else if (read::is_unsigned(number))
    append_integer(out, static_cast<std::uint64_t>(read::integer_of(number)));
  else
    append_integer(out, read::integer_of(number));
}

void append_real(base::Buffer& out, float value) { append_floating(out, value); }

void append_real(base::Buffer& out, double value) { append_floating(out, value); }

void append_fixed(base::Buffer& out, double value, int decimals) {
  if (append_unless_finite(out, value)) return;
  Decimal decimal = to_decimal(std::abs(value));
  round_half_up(decimal, decimal.point + decimals);
  append_positional(out, decimal, decimals);
}

}  // namespace jfr::detail::print

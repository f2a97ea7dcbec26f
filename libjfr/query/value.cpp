#include "query/value.hpp"

#include <bit>
#include <cmath>
#include <utility>

#include "read/pool_index.hpp"

#define XXH_INLINE_ALL
#include <xxhash.h>

namespace jfr::detail::query {

std::size_t hash_of(std::string_view text, std::string_view identity) {
  const std::uint64_t of_text =
      XXH3_64bits_withSeed(text.data(), text.size(), read::KeyHash::seed());
  return identity.empty() ? of_text
                          : XXH3_64bits_withSeed(identity.data(), identity.size(), of_text);
}

Value Value::of_real(double number, Measure measure, Kind kind) {
  // All NaNs get the same bits, so that they make one group.
  const bool is_nan = std::isnan(number);
  return {.kind = kind,
          .measure = measure,
          .unset = is_nan,
          .bits = std::bit_cast<std::int64_t>(is_nan ? std::nan("") : number)};
}

Value Value::of_object(Object object) {
  object.hash = hash_of(object.text, object.identity);
  return {.kind = Kind::object, .object = std::make_shared<const Object>(std::move(object))};
}

long double Value::number() const {
  if (is_real()) return std::bit_cast<double>(bits);
  if (kind == Kind::unsigned_integer)
    return static_cast<long double>(static_cast<std::uint64_t>(bits));
  return static_cast<long double>(bits) * (measure == Measure::far_instant ? 1e6L : 1);
}

int compare(const Value& one, const Value& other) {
  const auto order = [](auto left, auto right) { return left < right ? -1 : right < left ? 1 : 0; };
  const auto rank = [](const Value& value) {
    return value.is_missing() ? 0 : value.object ? 2 : 1;
  };
  if (rank(one) != rank(other) || rank(one) == 0) return rank(one) - rank(other);
  if (one.object) return one.object == other.object ? 0 : one.text().compare(other.text());
  if (one.kind == Value::Kind::integer && other.kind == one.kind && one.measure == other.measure)
    return order(one.bits, other.bits);
  return order(one.number(), other.number());
}

int compare_naturally(const Value& one, const Value& other) {
  const auto rank = [](const Value& value) {
    return value.is_missing() ? 2 : value.object || value.is_instant() ? 1 : 0;
  };
  if (rank(one) != rank(other)) return rank(one) - rank(other);
  return rank(one) == 0 ? -compare(one, other) : compare(one, other);
}

}  // namespace jfr::detail::query

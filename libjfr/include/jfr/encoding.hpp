// The value types and inline encoders that headers made by jfrgen are built from.
// Everything here is signal-safe.
#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <limits>
#include <optional>
#include <span>
#include <string_view>
#include <type_traits>
#include <vector>

namespace jfr {

struct Type;

/// A string field's value: UTF-8, or null.
using Text = std::optional<std::string_view>;

/// As an event's start time: the moment at which it is written.
inline constexpr std::int64_t kNow = std::numeric_limits<std::int64_t>::min();

namespace wire {

/// Encodes a constant that travels with its event.
struct Carrier {
  std::size_t (*max_size)(const void* value) noexcept;
  std::uint8_t* (*put)(std::uint8_t* out, const void* value) noexcept;
};

}  // namespace wire

/// Refers to a constant of type T: one that a Writer interned or, for a Recorder, one from
/// jfr::carry(). By default it is null.
template <class T>
struct Ref {
  std::uint64_t key = 0;
  const void* carried = nullptr;
  const wire::Carrier* carrier = nullptr;
  friend bool operator==(Ref, Ref) = default;
};

/// Describes and encodes a T. jfrgen writes the specialisations; do not write your own.
template <class T>
struct Encoding;

/// For generated code only.
namespace wire {

/// Where a generated type is declared. Its address identifies the type.
struct GeneratedType {
  std::string_view name;
  std::vector<Type> (*schema)();  ///< Null for a built-in type.
};

inline constexpr std::size_t kMaxVarintSize = 9;

enum class StringForm : std::uint8_t { null, empty, pooled, utf8, utf16, latin1 };

/// Seven bits a byte, low bits first; a ninth byte carries eight.
inline std::uint8_t* put_varint(std::uint8_t* out, std::uint64_t value) noexcept {
#pragma GCC unroll 8
  for (std::size_t i = 0; i < kMaxVarintSize - 1; ++i, value >>= 7) {
    if (value < 0x80) {
      out[i] = static_cast<std::uint8_t>(value);
      return out + i + 1;
    }
    out[i] = static_cast<std::uint8_t>(value | 0x80);
  }
  out[kMaxVarintSize - 1] = static_cast<std::uint8_t>(value);
  return out + kMaxVarintSize;
}

template <class Unsigned>
std::uint8_t* put_big_endian(std::uint8_t* out, Unsigned value) noexcept {
  for (std::size_t i = sizeof value; i-- > 0;) *out++ = static_cast<std::uint8_t>(value >> (8 * i));
  return out;
}

template <class T>
inline constexpr bool kIsRef = false;
template <class T>
inline constexpr bool kIsRef<Ref<T>> = true;
template <class T>
inline constexpr bool kIsArray = false;
template <class T>
inline constexpr bool kIsArray<std::span<T>> = true;

/// An upper bound on what put() writes.
template <class T>
std::size_t max_size(const T& value) noexcept {
  if constexpr (std::is_arithmetic_v<T>) {
    return kMaxVarintSize;
  } else if constexpr (kIsRef<T>) {
    return kMaxVarintSize + (value.carrier != nullptr ? value.carrier->max_size(value.carried) : 0);
  } else if constexpr (std::is_same_v<T, Text>) {
    return 1 + kMaxVarintSize + (value ? value->size() : 0);
  } else if constexpr (kIsArray<T>) {
    std::size_t size = kMaxVarintSize;
    for (const auto& element : value) size += wire::max_size(element);
    return size;
  } else {
    return Encoding<T>::max_size(value);
  }
}

inline std::uint8_t* put_text(std::uint8_t* out, const Text& text) noexcept {
  if (!text || text->empty()) {
    *out++ = static_cast<std::uint8_t>(text ? StringForm::empty : StringForm::null);
    return out;
  }
  *out++ = static_cast<std::uint8_t>(StringForm::utf8);
  out = put_varint(out, text->size());
  std::memcpy(out, text->data(), text->size());
  return out + text->size();
}

/// Writes one field's value and returns the end of it.
template <class T>
std::uint8_t* put(std::uint8_t* out, const T& value) noexcept {
  if constexpr (std::is_same_v<T, float>) {
    return put_big_endian(out, std::bit_cast<std::uint32_t>(value));
  } else if constexpr (std::is_same_v<T, double>) {
    return put_big_endian(out, std::bit_cast<std::uint64_t>(value));
  } else if constexpr (std::is_integral_v<T> && sizeof(T) == 1) {
    *out = static_cast<std::uint8_t>(value);
    return out + 1;
  } else if constexpr (std::is_integral_v<T>) {
    return put_varint(out, static_cast<std::make_unsigned_t<T>>(value));
  } else if constexpr (kIsRef<T>) {
    out = put_varint(out, value.key);
    return value.carrier != nullptr ? value.carrier->put(out, value.carried) : out;
  } else if constexpr (std::is_same_v<T, Text>) {
    return put_text(out, value);
  } else if constexpr (kIsArray<T>) {
    out = put_varint(out, value.size());
    for (const auto& element : value) out = wire::put(out, element);
    return out;
  } else {
    return Encoding<T>::put(out, value);
  }
}

}  // namespace wire

}  // namespace jfr

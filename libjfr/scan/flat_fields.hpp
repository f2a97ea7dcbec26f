// Fast decoding for flat records. Most events are a flat row of numbers, keys and strings. The
// projection, the validator and the copier have a fast path for those, and fall back on their
// general code for anything unusual.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>

#include "format/strings.hpp"
#include "model/type_table.hpp"

namespace jfr::detail::scan {

inline bool is_one_varint(const model::Slot& slot) {
  return !slot.array && (slot.pooled || model::is_varint(slot.type->kind));
}

/// The size of a boolean, a byte, a float or a double, and 0 for any other field.
inline std::size_t fixed_size(const model::Slot& slot) {
  const model::Kind kind = slot.array || slot.pooled ? model::Kind::structure : slot.type->kind;
  if (kind == model::Kind::float32 || kind == model::Kind::float64)
    return kind == model::Kind::float32 ? 4 : 8;
  return kind == model::Kind::boolean || kind == model::Kind::int8 ? 1 : 0;
}

/// Reads a record without a bounds check for each byte. It stays inside the chunk as long as the
/// caller checks overran() after each field.
class FlatCursor {
 public:
  /// How far a field may reach past the record.
  static constexpr std::size_t kMargin = 16;

  /// The record must end at least kMargin bytes before its chunk does.
  explicit FlatCursor(const format::Record& record) : at_(record.payload), end_(record.end) {}

  const std::uint8_t* at() const { return at_; }
  bool overran() const { return at_ > end_; }
  void skip(std::size_t fixed) { at_ += fixed; }

  [[gnu::always_inline]] std::uint64_t varint() {
    std::uint64_t value = 0;
#pragma GCC unroll 8
    for (unsigned shift = 0; shift < 56; shift += 7) {
      const std::uint64_t part = *at_++;
      value |= (part & 0x7f) << shift;
      if (part < 0x80) return value;
    }
    return value | std::uint64_t{*at_++} << 56;
  }

  wire::StringForm string_form() { return static_cast<wire::StringForm>(*at_++); }
  /// Skips the rest of a string whose form is not `pooled`. Returns true only for a null or empty
  /// string, or for ASCII text that lies inside the record. ASCII has the same bytes in every form.
  [[gnu::always_inline]] bool skip_ascii(wire::StringForm form) {
    if (form < wire::StringForm::pooled) return true;
    const std::uint64_t size = varint();
    if (form > wire::StringForm::latin1 || overran() ||
        size > static_cast<std::uint64_t>(end_ - at_))
      return false;
    std::uint64_t bits = 0;
    std::uint64_t word = 0;
    const std::uint8_t* const stop = at_ + size;
    for (; stop - at_ > 8; at_ += 8, bits |= word) std::memcpy(&word, at_, 8);
    // The last word is loaded so that it ends where the string does. For a short string it then
    // starts in the bytes before, which belong to the record or the chunk's header and are masked
    // out.
    std::memcpy(&word, stop - 8, 8);
    std::uint64_t wanted = 0;
    std::memcpy(&wanted, kLastBytes.data() + (stop - at_), 8);
    at_ = stop;
    return ((bits | (word & wanted)) & 0x8080808080808080) == 0;
  }

 private:
  static constexpr std::string_view kLastBytes{"\0\0\0\0\0\0\0\0\xff\xff\xff\xff\xff\xff\xff\xff",
                                               16};

  const std::uint8_t* at_;
  const std::uint8_t* end_;
};

}  // namespace jfr::detail::scan

// Builds the buffers of an Arrow array, and hands them out as an ArrowArray.
#pragma once

#include <bit>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <span>
#include <string_view>
#include <vector>

#include "arrow/field.hpp"
#include "arrow/owned.hpp"
#include "base/buffer.hpp"

namespace jfr::detail::arrow {

/// Offsets have 32 bits, so the caller must give up on an array that has more bytes than this.
inline constexpr std::uint64_t kMaxArrayBytes = INT32_MAX;

/// The bits of one value, or null. With a std::optional in its place, GCC moves each value through
/// memory, which makes filling a column several times slower.
struct Cell {
  std::uint64_t bits = 0;
  bool is_null = true;

  template <std::integral Integer>
  static Cell of(Integer value) {
    return {static_cast<std::uint64_t>(value), false};
  }
};

/// Appends values of one Field. Call only the `add` functions that suit its type.
class ArrayBuilder {
 public:
  explicit ArrayBuilder(const Field& field);

  std::size_t size() const { return size_; }
  /// The memory that its values take, with those of its children.
  std::uint64_t bytes() const;

  void add_null();
  /// Adds a number, a boolean or a position in the dictionary, from the low bytes of `bits`.
  void add_bits(std::uint64_t bits) {
    std::uint8_t* const room = values_.room(sizeof bits);
    put_bits(room, bits, width_);
    values_.commit(room + width_);
    ++size_;
  }
  /// Does as add_bits() for each of the values.
  void add_all(std::span<const std::uint64_t> values);
  /// Makes the value at that position null, whether it has been added or is still to come.
  void set_null(std::size_t position);
  /// The text must be valid UTF-8.
  void add_text(std::string_view text) {
    text_.append(text);
    add_bits(text_.size());
  }
  /// Ends a list whose elements have been added to child(0).
  void add_list() { add_bits(children_[0].size()); }
  /// Ends `count` structures whose members have been added to the children.
  void add_structures(std::size_t count) { size_ += count; }

  ArrayBuilder& child(std::size_t position) { return children_[position]; }
  ArrayBuilder& dictionary() { return children_[0]; }

  /// Moves the values out, and starts an empty array.
  Owned<ArrowArray> finish();

 private:
  enum class Layout : std::uint8_t { boolean, number, dictionary, text, list, structure };

  void begin();
  // It writes eight bytes, of which the first `width` count.
  static void put_bits(std::uint8_t* out, std::uint64_t bits, std::size_t width) {
    if constexpr (std::endian::native == std::endian::big) bits <<= 64 - 8 * width;
    std::memcpy(out, &bits, sizeof bits);
  }

  Layout layout_ = Layout::number;
  std::size_t width_ = 0;  // of each element of values_
  std::size_t size_ = 0;
  std::size_t nulls_ = 0;
  base::Buffer validity_;  // reaches only as far as the last null
  base::Buffer values_;    // a byte for each boolean; offsets for a text or a list
  base::Buffer text_;
  std::vector<ArrayBuilder> children_;
};

}  // namespace jfr::detail::arrow

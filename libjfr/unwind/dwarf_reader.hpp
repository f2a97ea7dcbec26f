#pragma once

#include <algorithm>
#include <array>
#include <cstdint>

#include "unwind/guarded_memory.hpp"

namespace jfr::detail::unwind {

/// Reads DWARF's numbers from memory that may go away, a block at a time. After a fault or a read
/// past its end it has failed, and gives zeros. Signal-safe.
class DwarfReader {
 public:
  DwarfReader(Memory& memory, std::uintptr_t start, std::uintptr_t end) noexcept
      : memory_(memory), position_(start), end_(end) {}

  bool failed() const noexcept { return failed_; }
  void fail() noexcept { failed_ = true; }
  bool has_more() const noexcept { return !failed_ && position_ < end_; }
  std::uintptr_t position() const noexcept { return position_; }
  void set_end(std::uintptr_t end) noexcept { end_ = end; }
  void set_position(std::uintptr_t position) noexcept {
    failed_ = failed_ || position < position_ || position > end_;
    position_ = position;
  }
  /// Skips a length and that many bytes.
  void skip_block() noexcept {
    const std::uint64_t size = unsigned_leb();
    set_position(position_ + size);
  }

  std::uint8_t byte() noexcept {
    if (!has_more() || (position_ - block_start_ >= block_size_ && !fill())) {
      failed_ = true;
      return 0;
    }
    return block_[position_++ - block_start_];
  }

  std::uint64_t unsigned_fixed(int size) noexcept {
    std::uint64_t value = 0;
    for (int i = 0; i < size; ++i) value |= std::uint64_t{byte()} << (8 * i);
    return value;
  }
  std::int64_t signed_fixed(int size) noexcept {
    return extend_sign(unsigned_fixed(size), 8 * size);
  }

  std::uint64_t unsigned_leb() noexcept {
    int bits = 0;
    return leb(bits);
  }
  std::int64_t signed_leb() noexcept {
    int bits = 0;
    const std::uint64_t value = leb(bits);
    return extend_sign(value, bits);
  }

  /// A number in the format that the low half of a DW_EH_PE encoding names.
  std::uint64_t number(std::uint8_t encoding) noexcept {
    const bool is_signed = (encoding & 8) != 0;
    const int format = encoding & 7;
    if (format == 1) return is_signed ? static_cast<std::uint64_t>(signed_leb()) : unsigned_leb();
    if (format > 4) failed_ = true;
    const int size = format == 2 ? 2 : format == 3 ? 4 : 8;
    return is_signed ? static_cast<std::uint64_t>(signed_fixed(size)) : unsigned_fixed(size);
  }

  /// An address that is absolute, or relative to where it is stored.
  std::uintptr_t address(std::uint8_t encoding) noexcept {
    constexpr int kRelative = 0x10;
    const int base = encoding & 0xf0;
    if (base != 0 && base != kRelative) failed_ = true;
    const std::uintptr_t origin = base == kRelative ? position_ : 0;
    return origin + number(encoding);
  }

 private:
  static std::int64_t extend_sign(std::uint64_t value, int bits) noexcept {
    const int unused = std::max(64 - bits, 0);
    return static_cast<std::int64_t>(value << unused) >> unused;
  }

  std::uint64_t leb(int& bits) noexcept {
    std::uint64_t value = 0;
    while (bits < 64) {
      const std::uint8_t next = byte();
      value |= std::uint64_t{next & 0x7fU} << bits;
      bits += 7;
      if (next < 0x80) return value;
    }
    failed_ = true;
    return 0;
  }

  // A block stops at the end of its page, since the next page may not be mapped.
  bool fill() noexcept {
    constexpr std::uintptr_t kSmallestPage = 4096;
    block_start_ = position_;
    block_size_ = std::min(block_.size(), kSmallestPage - position_ % kSmallestPage);
    return memory_.try_copy(block_.data(), block_start_, block_size_);
  }

  Memory& memory_;
  std::uintptr_t position_;
  std::uintptr_t end_;
  std::uintptr_t block_start_ = 0;
  std::size_t block_size_ = 0;
  bool failed_ = false;
  std::array<std::uint8_t, 128> block_{};
};

}  // namespace jfr::detail::unwind

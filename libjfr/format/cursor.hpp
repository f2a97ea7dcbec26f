// Bounds-checked reading of the format's bytes and integers.
#pragma once

#include <cstddef>
#include <cstdint>

#include "base/buffer.hpp"

namespace jfr::detail::format {

/// Why a Cursor stopped.
enum class Fault : std::uint8_t { none, overrun, count, string_form };

/// Completes the sentence "the record ...".
constexpr const char* describe(Fault fault) {
  switch (fault) {
    case Fault::count:
      return "has a count that is larger than its data";
    case Fault::string_form:
      return "has a string in an unknown encoding";
    default:
      return "ends before its fields do";
  }
}

/// Reads the format's primitives, never past its end. After the first fault every read gives
/// zero, so a caller decodes a whole structure and checks once.
class Cursor {
 public:
  Cursor(const std::uint8_t* begin, const std::uint8_t* end) : at_(begin), end_(end) {}
  explicit Cursor(base::Bytes bytes) : Cursor(bytes.data(), bytes.data() + bytes.size()) {}

  const std::uint8_t* at() const { return at_; }
  const std::uint8_t* end() const { return end_; }
  std::size_t remaining() const { return static_cast<std::size_t>(end_ - at_); }
  bool ok() const { return fault_ == Fault::none; }
  Fault fault() const { return fault_; }

  void fail(Fault fault) {
    if (ok()) fault_ = fault;
    at_ = end_;
  }

  std::uint8_t byte() {
    if (at_ != end_) return *at_++;
    fail(Fault::overrun);
    return 0;
  }

  std::uint64_t varint() {
    if (remaining() >= wire::kMaxVarintSize) return decode_varint([this] { return *at_++; });
    const std::uint64_t value = decode_varint([this] { return byte(); });
    return ok() ? value : 0;
  }

  /// Reads the number of items that follow. Each item takes at least a byte, so a count larger than
  /// the remaining bytes is a fault. That bounds every loop over untrusted input.
  std::size_t count() {
    const std::uint64_t value = varint();
    if (value <= remaining()) return static_cast<std::size_t>(value);
    fail(Fault::count);
    return 0;
  }

  base::Bytes take(std::size_t size) {
    if (size > remaining()) {
      fail(Fault::overrun);
      return {};
    }
    const base::Bytes taken(at_, size);
    at_ += size;
    return taken;
  }

  template <class Unsigned>
  Unsigned big_endian() {
    Unsigned value = 0;
    for (const std::uint8_t next : take(sizeof value))
      value = static_cast<Unsigned>(value << 8 | next);
    return value;
  }

 private:
  template <class Next>
  static std::uint64_t decode_varint(Next next) {
    std::uint64_t value = 0;
    for (unsigned shift = 0; shift < 56; shift += 7) {
      const std::uint64_t part = next();
      value |= (part & 0x7f) << shift;
      if (part < 0x80) return value;
    }
    return value | std::uint64_t{next()} << 56;
  }

  const std::uint8_t* at_;
  const std::uint8_t* end_;
  Fault fault_ = Fault::none;
};

}  // namespace jfr::detail::format

// Byte spans, and a growable buffer for encoders.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <cstring>
#include <memory>
#include <span>
#include <string_view>
#include <utility>

#include <jfr/encoding.hpp>

#include "base/internal_api.hpp"

namespace jfr::detail::base {

using Bytes = std::span<const std::uint8_t>;

inline std::string_view as_text(Bytes bytes) {
  return {reinterpret_cast<const char*>(bytes.data()), bytes.size()};
}
inline Bytes as_bytes(std::string_view text) {
  return {reinterpret_cast<const std::uint8_t*>(text.data()), text.size()};
}

/// A growable array of bytes. Unlike std::string and std::vector, it appends without a function
/// call and hands out room without zeroing it. The encoders and renderers spend most of their time
/// on those two things.
class Buffer {
 public:
  Buffer() = default;
  ~Buffer() = default;
  Buffer(const Buffer&) = delete;
  Buffer& operator=(const Buffer&) = delete;
  Buffer(Buffer&& other) noexcept { *this = std::move(other); }
  Buffer& operator=(Buffer&& other) noexcept {
    std::swap(data_, other.data_);
    std::swap(size_, other.size_);
    std::swap(capacity_, other.capacity_);
    return *this;
  }

  std::uint8_t* data() { return data_.get(); }
  std::size_t size() const { return size_; }
  bool empty() const { return size_ == 0; }
  Bytes bytes() const { return {data_.get(), size_}; }
  std::string_view text() const { return as_text(bytes()); }
  void truncate(std::size_t size) { size_ = size; }
  void clear() { size_ = 0; }
  /// Gives back the memory beyond its size. The bytes may move.
  JFR_INTERNAL_API void shrink_to_fit();

  /// Returns room for `count` more bytes. Write there, then pass the end of what you wrote to
  /// commit().
  std::uint8_t* room(std::size_t count) {
    if (count >= capacity_ - size_) grow(count);
    return data_.get() + size_;
  }
  void commit(const std::uint8_t* end) { size_ = static_cast<std::size_t>(end - data_.get()); }

  void append(Bytes bytes) {
    if (bytes.empty()) return;
    std::memcpy(room(bytes.size()), bytes.data(), bytes.size());
    size_ += bytes.size();
  }
  void append(std::string_view text) { append(as_bytes(text)); }
  void append(char character) {
    *room(1) = static_cast<std::uint8_t>(character);
    ++size_;
  }
  void fill(std::size_t count, char character) {
    std::memset(room(count), character, count);
    size_ += count;
  }

  /// Appends a value as the format encodes it.
  template <class T>
  void encode(const T& value) {
    commit(wire::put(room(wire::max_size(value)), value));
  }
  void encode_varint(std::uint64_t value) { encode(value); }

 private:
  struct Free {
    void operator()(std::uint8_t* data) const { std::free(data); }
  };

  JFR_INTERNAL_API void grow(std::size_t count);
  void set_capacity(std::size_t capacity);

  std::unique_ptr<std::uint8_t, Free> data_;
  std::size_t size_ = 0;
  std::size_t capacity_ = 0;
};

}  // namespace jfr::detail::base

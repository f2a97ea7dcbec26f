// The slow path of Buffer: growing it.
#include "base/buffer.hpp"

#include <algorithm>
#include <new>

namespace jfr::detail::base {

void Buffer::grow(std::size_t count) {
  if (count >= SIZE_MAX / 2 - size_) throw std::bad_alloc();
  set_capacity(std::max({size_ + count + 1, 2 * capacity_, std::size_t{64}}));
}

void Buffer::shrink_to_fit() { set_capacity(size_ + 1); }

void Buffer::set_capacity(std::size_t capacity) {
  // realloc remaps a large block instead of copying it.
  std::uint8_t* const old = data_.release();
  auto* const resized = static_cast<std::uint8_t*>(std::realloc(old, capacity));
  data_.reset(resized != nullptr ? resized : old);
  if (resized == nullptr) throw std::bad_alloc();
  capacity_ = capacity;
}

}  // namespace jfr::detail::base

// The slow path of Buffer: growing it.
#include "base/buffer.hpp"

#include <algorithm>
#include <new>

namespace jfr::detail::base {

void Buffer::grow(std::size_t count) {
  if (count >= SIZE_MAX / 2 - size_) throw std::bad_alloc();
  const std::size_t capacity = std::max({size_ + count + 1, 2 * capacity_, std::size_t{64}});
  // realloc remaps a large block instead of copying it.
  std::uint8_t* const old = data_.release();
  auto* const grown = static_cast<std::uint8_t*>(std::realloc(old, capacity));
  data_.reset(grown != nullptr ? grown : old);
  if (grown == nullptr) throw std::bad_alloc();
  capacity_ = capacity;
}

}  // namespace jfr::detail::base

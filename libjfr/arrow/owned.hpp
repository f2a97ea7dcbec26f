// Ownership of the structures of Arrow's C interface.
#pragma once

#include <utility>

#include <jfr/arrow.h>

namespace jfr::detail::arrow {

/// Holds an ArrowSchema, an ArrowArray or an ArrowArrayStream, and releases it unless somebody has
/// moved it out.
template <class T>
class Owned {
 public:
  Owned() = default;
  Owned(const Owned&) = delete;
  Owned& operator=(const Owned&) = delete;
  Owned(Owned&& other) noexcept : value_(other.take()) {}
  Owned& operator=(Owned&& other) noexcept {
    std::swap(value_, other.value_);
    return *this;
  }
  ~Owned() {
    if (value_.release != nullptr) value_.release(&value_);
  }

  explicit operator bool() const { return value_.release != nullptr; }
  T& operator*() { return value_; }
  T* operator->() { return &value_; }
  T take() noexcept { return std::exchange(value_, {}); }

 private:
  T value_ = {};
};

/// The `release` of a structure whose `private_data` is a Data that was made with `new`.
template <class T, class Data>
void release_data(T* structure) noexcept {
  delete static_cast<Data*>(structure->private_data);
  structure->release = nullptr;
}

}  // namespace jfr::detail::arrow

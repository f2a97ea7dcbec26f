// Gives each distinct value a small number, for threads that share the numbers.
#pragma once

#include <tsl/robin_map.h>

#include <cstddef>
#include <cstdint>
#include <functional>
#include <mutex>
#include <utility>
#include <vector>

namespace jfr::detail::scan {

/// The numbers count from 0, in the order in which the values first came. Thread-safe.
template <class T, class Hash>
class Numbering {
 public:
  /// `value` is a T, or a view of one that hashes and compares as the T does.
  template <class View>
  std::uint32_t number_of(const View& value) {
    const std::size_t hash = Hash()(value);
    const std::scoped_lock lock(mutex_);
    const auto found = numbers_.find(value, hash);
    if (found != numbers_.end()) return found->second;
    return numbers_.emplace(T(value), static_cast<std::uint32_t>(numbers_.size())).first->second;
  }

  /// Moves the values out, each to the position of its number. No other thread may be using it.
  std::vector<T> take() {
    const auto numbers = std::exchange(numbers_, {});
    std::vector<T> values(numbers.size());
    // The cast is safe, because the map stores its keys as plain values and is not used again.
    for (const auto& [value, number] : numbers) values[number] = std::move(const_cast<T&>(value));
    return values;
  }

 private:
  std::mutex mutex_;
  tsl::robin_map<T, std::uint32_t, Hash, std::equal_to<>,
                 std::allocator<std::pair<T, std::uint32_t>>, true>
      numbers_;
};

}  // namespace jfr::detail::scan

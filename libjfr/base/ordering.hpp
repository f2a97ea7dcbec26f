#pragma once

#include <algorithm>
#include <functional>
#include <iterator>
#include <utility>
#include <vector>

namespace jfr::detail::base {

/// Moves the items that pass the test to the front, and keeps the order within both groups.
/// libstdc++ 12's std::stable_partition makes Clang warn of a deprecated function.
template <class Item, class Test>
void move_to_front(std::vector<Item>& items, Test test) {
  std::vector<Item> front;
  std::vector<Item> back;
  for (Item& item : items) (std::invoke(test, item) ? front : back).push_back(std::move(item));
  std::ranges::move(back, std::back_inserter(front));
  items = std::move(front);
}

}  // namespace jfr::detail::base

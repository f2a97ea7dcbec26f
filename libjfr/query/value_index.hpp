// Numbers the distinct rows of values that it is given: the keys of groups, or a set of values.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "query/accumulator.hpp"
#include "query/value.hpp"
#include "read/pool_index.hpp"

namespace jfr::detail::query {

/// A row is looked up through pointers to its values, and is copied only if it is new.
class ValueIndex {
 public:
  explicit ValueIndex(std::size_t width) : width_(width) {}

  /// `row` has `width` pointers. The numbers count from 0, in the order in which the rows came.
  std::size_t number_of(const Value* const* row, Tally& tally) {
    std::size_t hash = 0;
    for (std::size_t i = 0; i < width_; ++i) hash = spread_(hash + row[i]->hash());
    if (2 * size_ >= slots_.size()) grow(tally);
    const auto tag = static_cast<std::uint32_t>(hash);
    for (std::size_t at = tag;; ++at) {
      Slot& slot = slots_[at & (slots_.size() - 1)];
      if (slot.number == kFree) {
        slot = {tag, static_cast<std::uint32_t>(size_)};
        return add(row, tally);
      }
      if (slot.tag == tag && holds(slot.number, row)) return slot.number;
    }
  }

  std::size_t size() const { return size_; }
  /// The rows, one after another.
  const std::vector<Value>& values() const { return values_; }

 private:
  static constexpr std::uint32_t kFree = UINT32_MAX;
  struct Slot {
    std::uint32_t tag = 0;  // the low bits of the hash
    std::uint32_t number = kFree;
  };

  bool holds(std::size_t number, const Value* const* row) const {
    for (std::size_t i = 0; i < width_; ++i) {
      if (!values_[number * width_ + i].same_as(*row[i])) return false;
    }
    return true;
  }
  std::size_t add(const Value* const* row, Tally& tally);
  void grow(Tally& tally);

  std::size_t width_;
  std::size_t size_ = 0;
  std::vector<Value> values_;
  std::vector<Slot> slots_;  // a power of two, and at most half in use
  read::KeyHash spread_;
};

}  // namespace jfr::detail::query

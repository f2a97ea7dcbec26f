#include "query/value_index.hpp"

#include <algorithm>
#include <utility>

namespace jfr::detail::query {

std::size_t ValueIndex::add(const Value* const* row, Tally& tally) {
  for (std::size_t i = 0; i < width_; ++i) tally.add_object(values_.emplace_back(*row[i]));
  tally.bytes += width_ * sizeof(Value);
  return size_++;
}

void ValueIndex::grow(Tally& tally) {
  const std::vector<Slot> old =
      std::exchange(slots_, std::vector<Slot>(std::max<std::size_t>(4, 2 * slots_.size())));
  tally.bytes += (slots_.size() - old.size()) * sizeof(Slot);
  for (const Slot& slot : old) {
    if (slot.number == kFree) continue;
    std::size_t at = slot.tag;
    while (slots_[at & (slots_.size() - 1)].number != kFree) ++at;
    slots_[at & (slots_.size() - 1)] = slot;
  }
}

}  // namespace jfr::detail::query

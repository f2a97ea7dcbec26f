#include "check/comparison.hpp"

#include <algorithm>
#include <bit>

namespace jfr::detail {

Difference Comparison::between(const Node& one, const Node& other, std::size_t depth) {
  if (one.at == other.at || depth > max_depth_ || steps_ == 0) return Difference::none;
  --steps_;
  if (is_null(one) || is_null(other)) return Difference::slight;
  if (one.array != other.array || one.type->kind != other.type->kind) return Difference::real;
  if (one.array || !one.pooled) return of_contents(one, other, depth);
  // A pair that is met inside itself counts as equal.
  const auto [entry, added] = known_.try_emplace({one.at, other.at}, Difference::none);
  if (added) entry->second = of_contents(one, other, depth);
  return entry->second;
}

Difference Comparison::of_contents(const Node& one, const Node& other, std::size_t depth) {
  if (one.array) return of_arrays(one, other, depth + 1);
  if (one.type->kind == Kind::structure) return of_structures(one, other, depth + 1);
  const auto bits = [](const Node& node) {
    return std::bit_cast<std::uint64_t>(floating_of(node));
  };
  const bool same = one.type->kind == Kind::string
                        ? text_of(one, scratch_) == text_of(other, other_scratch_)
                        : integer_of(one) == integer_of(other) &&
                              truth_of(one) == truth_of(other) && bits(one) == bits(other);
  return same ? Difference::none : Difference::real;
}

Difference Comparison::of_arrays(const Node& one, const Node& other, std::size_t depth) {
  Cursor cursor = cursor_at(other);
  if (length_of(one) != cursor.count()) return Difference::real;
  Difference worst = Difference::none;
  for_each_element(one, [&](std::size_t /*index*/, const Node& element) {
    worst = std::max(worst, between(element, element_at(other, cursor.at()), depth));
    skip_element(other, cursor);
    return worst != Difference::real;
  });
  return worst;
}

Difference Comparison::of_structures(const Node& one, const Node& other, std::size_t depth) {
  const Role role = one.type->role;
  if (role != other.type->role || (role == Role::none && one.type->name() != other.type->name()))
    return Difference::real;
  Difference worst = Difference::none;
  for_each_field(one, [&](const Slot& slot, const Node& child) {
    if (worst == Difference::real || steps_ == 0) return;
    steps_ -= std::min(steps_ - 1, other.type->slots.size());
    const Difference difference = between(child, field(other, slot.name), depth);
    // A package can be exported after it was first written.
    const bool may_change = role == Role::thread || role == Role::thread_group ||
                            (role == Role::package && slot.name == "exported");
    worst = std::max(worst, may_change ? std::min(difference, Difference::slight) : difference);
  });
  return worst;
}

}  // namespace jfr::detail

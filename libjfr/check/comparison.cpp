#include "check/comparison.hpp"

#include <algorithm>
#include <bit>

namespace jfr::detail::check {

Difference Comparison::between(const read::Node& one, const read::Node& other, std::size_t depth) {
  if (one.at == other.at || depth > max_depth_ || steps_ == 0) return Difference::none;
  --steps_;
  if (read::is_null(one) || read::is_null(other)) return Difference::slight;
  if (one.array != other.array || one.type->kind != other.type->kind) return Difference::real;
  if (one.array || !one.pooled) return of_contents(one, other, depth);
  // In a cycle, a pair that is already being compared counts as equal.
  const auto [entry, added] = known_.try_emplace({one.at, other.at}, Difference::none);
  if (added) entry->second = of_contents(one, other, depth);
  return entry->second;
}

Difference Comparison::of_contents(const read::Node& one, const read::Node& other,
                                   std::size_t depth) {
  if (one.array) return of_arrays(one, other, depth + 1);
  if (one.type->kind == model::Kind::structure) return of_structures(one, other, depth + 1);
  const auto bits = [](const read::Node& node) {
    return std::bit_cast<std::uint64_t>(read::floating_of(node));
  };
  const bool same = one.type->kind == model::Kind::string
                        ? read::text_of(one, scratch_) == read::text_of(other, other_scratch_)
                        : read::integer_of(one) == read::integer_of(other) &&
                              read::truth_of(one) == read::truth_of(other) &&
                              bits(one) == bits(other);
  return same ? Difference::none : Difference::real;
}

Difference Comparison::of_arrays(const read::Node& one, const read::Node& other,
                                 std::size_t depth) {
  format::Cursor cursor = read::cursor_at(other);
  if (read::length_of(one) != cursor.count()) return Difference::real;
  Difference worst = Difference::none;
  read::for_each_element(one, [&](std::size_t /*index*/, const read::Node& element) {
    worst = std::max(worst, between(element, read::element_at(other, cursor.at()), depth));
    read::skip_element(other, cursor);
    return worst != Difference::real;
  });
  return worst;
}

Difference Comparison::of_structures(const read::Node& one, const read::Node& other,
                                     std::size_t depth) {
  const model::Role role = one.type->role;
  if (role != other.type->role ||
      (role == model::Role::none && one.type->name() != other.type->name()))
    return Difference::real;
  Difference worst = Difference::none;
  read::for_each_field(one, [&](const model::Slot& slot, const read::Node& child) {
    if (worst == Difference::real || steps_ == 0) return;
    steps_ -= std::min(steps_ - 1, other.type->slots.size());
    const Difference difference = between(child, read::field(other, slot.name), depth);
    // A package can be exported after it was first written.
    const bool may_change = role == model::Role::thread || role == model::Role::thread_group ||
                            (role == model::Role::package && slot.name == "exported");
    worst = std::max(worst, may_change ? std::min(difference, Difference::slight) : difference);
  });
  return worst;
}

}  // namespace jfr::detail::check

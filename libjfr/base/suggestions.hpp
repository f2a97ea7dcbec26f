// Finds the names that are nearest to a misspelt one. It is all in this header, because the
// command-line parser uses it too and cannot link to the libraries' internal functions.
#pragma once

#include <algorithm>
#include <cstddef>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "base/text.hpp"

namespace jfr::detail::base {

/// The number of characters that must be inserted, removed, replaced or swapped with a neighbour to
/// turn one text into the other. If that is more than `most`, the result is `most + 1`.
inline std::size_t edit_distance(std::string_view a, std::string_view b, std::size_t most) {
  if (std::max(a.size(), b.size()) - std::min(a.size(), b.size()) > most) return most + 1;
  const auto [rest_a, rest_b] = std::ranges::mismatch(a, b);
  a = {rest_a, a.end()};
  b = {rest_b, b.end()};
  if (a.empty() || b.empty()) return a.size() + b.size();
  if (most == 0) return 1;
  std::size_t least =
      std::min({edit_distance(a.substr(1), b, most - 1), edit_distance(a, b.substr(1), most - 1),
                edit_distance(a.substr(1), b.substr(1), most - 1)});
  if (a.size() > 1 && b.size() > 1 && a[0] == b[1] && a[1] == b[0])
    least = std::min(least, edit_distance(a.substr(2), b.substr(2), most - 1));
  return least + 1;
}

/// Up to three of the `known` names that are nearest to `typed`, ignoring letter case. A name is
/// near if it differs by a few edits. If none is, those that contain `typed` are taken.
template <class Names>
std::vector<std::string> nearest_names(std::string_view typed, const Names& known) {
  constexpr std::size_t kMaxNames = 3;
  const std::string wanted = lower_case(typed);
  const std::size_t most = std::clamp<std::size_t>(wanted.size() / 3, 1, 3);
  std::vector<std::pair<std::size_t, std::string>> ranked;
  for (const auto& each : known) {
    const std::string name = lower_case(each);
    const std::size_t distance = edit_distance(wanted, name, most);
    if (distance <= most)
      ranked.emplace_back(distance, each);
    else if (wanted.size() >= 3 && name.find(wanted) != std::string::npos)
      ranked.emplace_back(most + name.size(), each);
  }
  std::ranges::sort(ranked);
  std::vector<std::string> nearest;
  for (const auto& [rank, name] : ranked) {
    if (nearest.size() == kMaxNames || (rank > ranked[0].first && ranked[0].first <= most)) break;
    if (nearest.empty() || nearest.back() != name) nearest.push_back(name);
  }
  return nearest;
}

/// The end of a message, such as "; did you mean A or B?". It is empty if no name is near.
template <class Names>
std::string did_you_mean(std::string_view typed, const Names& known) {
  const std::vector<std::string> nearest = nearest_names(typed, known);
  std::string text;
  for (const std::string& name : nearest)
    text += (text.empty() ? "; did you mean " : &name == &nearest.back() ? " or " : ", ") + name;
  return text.empty() ? text : text + "?";
}

}  // namespace jfr::detail::base

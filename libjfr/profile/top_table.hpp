// Lays out the tables of `jfrdump top`, and fits them to a terminal.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "profile/profile_text.hpp"

namespace jfr::detail::profile {

/// Columns of numbers, which are aligned to the right, and then a column of names.
struct TopTable {
  struct Row {
    std::vector<std::string> cells;
    std::string_view name;
  };

  /// The lines above the table.
  std::vector<std::string> summary;
  /// The first is the heading. A column of shares, whose heading is "%", stays close to the one
  /// before it.
  std::vector<Row> rows = {};
  /// How many rows are not shown.
  std::size_t hidden = 0;
};

/// With a `width` other than 0, the summary is wrapped and the names are shortened to fit.
void print_table(const TopTable& table, std::size_t width, ProfileOutput& output);

}  // namespace jfr::detail::profile

// Adds a profile up into the rows of `jfrdump top`.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "profile/profile.hpp"

namespace jfr::detail::profile {

struct TopRow {
  std::string name;
  Amount self = {};
  Amount total = {};
};

struct TopRows {
  /// Its lists are empty.
  SummedProfile profile;
  std::vector<TopRow> rows = {};  ///< In the order of their names.
  /// The weight of the samples that are in the rows, which the shares are of.
  std::uint64_t whole = 0;

  double percent(std::uint64_t weight) const {
    return whole == 0 ? 0 : 100 * static_cast<double>(weight) / static_cast<double>(whole);
  }
};

/// Whether the rows are of frames, so that a row's self weight can differ from its total.
inline bool rows_nest(const TopOptions& options) {
  return options.field.empty() && options.by < TopOptions::By::thread;
}
/// What a row is: "method", "class", "line", "thread", "userData" or the name of a field.
std::string_view row_title(const TopOptions& options);

/// What the rows are for. The rows of a comparison's base are of the same kind of profile as `now`.
struct RowsUse {
  bool compared = false;
  const ProfileTotals* now = nullptr;
};
Result<TopRows> read_rows(Recording& recording, const ProfileOptions& profile,
                          const TopOptions& options, const RowsUse& use = {});

}  // namespace jfr::detail::profile

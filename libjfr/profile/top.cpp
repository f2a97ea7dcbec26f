// Prints the rows of `jfrdump top`, as a table or as JSON.
#include <fmt/core.h>

#include <algorithm>
#include <tuple>

#include "print/escape.hpp"
#include "profile/top_rows.hpp"
#include "profile/top_table.hpp"

namespace jfr::detail::profile {
namespace {

void print_top_json(const TopRows& top, const TopOptions& options, ProfileOutput& output) {
  base::Buffer& out = output.out();
  out.append('{');
  append_totals_json(out, top.profile.totals);
  out.append(",\"by\":");
  print::append_json(out, row_title(options));
  out.append(",\"rows\":[");
  for (const TopRow& row : top.rows) {
    out.append(&row == top.rows.data() ? "\n{\"name\":" : ",\n{\"name\":");
    print::append_json(out, row.name);
    out.append(fmt::format(R"(,"self":{},"total":{},"selfSamples":{},"totalSamples":{}}})",
                           row.self.weight, row.total.weight, row.self.samples, row.total.samples));
    if (!output.proceed()) return;
  }
  out.append("\n]}\n");
}

TopTable table_of(const TopRows& top, const TopOptions& options) {
  TopTable table{{describe_profile(top.profile.totals)}};
  const auto add_row = [&](std::vector<std::string> cells, std::string_view name) {
    if (!rows_nest(options)) cells.erase(cells.begin(), cells.begin() + 2);
    table.rows.push_back({std::move(cells), name});
  };
  const auto weight = [&](const Amount& amount) {
    return weight_text(amount.weight, top.profile.totals.unit);
  };
  const auto share = [&](const Amount& amount) {
    return fmt::format("{:.1f}%", top.percent(amount.weight));
  };
  add_row({"self", "%", "total", "%"}, row_title(options));
  for (const TopRow& row : top.rows)
    add_row({weight(row.self), share(row.self), weight(row.total), share(row.total)}, row.name);
  return table;
}

Result<ProfileTotals> write_top(Recording& recording, const ProfileOptions& profile,
                                const TopOptions& options, const Output& output) {
  Result<TopRows> top = read_rows(recording, profile, options);
  if (!top) return top.error();
  std::vector<TopRow>& rows = top->rows;
  const auto rank = [&](const TopRow& row) {
    return std::tuple(options.sort_by_total ? row.total.weight : 0, row.self.weight,
                      row.total.weight);
  };
  const std::size_t hidden = rows.size() - std::min(rows.size(), options.rows);
  std::ranges::partial_sort(rows, rows.end() - static_cast<std::ptrdiff_t>(hidden),
                            [&](const TopRow& a, const TopRow& b) {
                              return rank(a) != rank(b) ? rank(a) > rank(b) : a.name < b.name;
                            });
  rows.resize(rows.size() - hidden);

  ProfileOutput out(output, recording, top->profile.bytes_read);
  if (options.json) {
    print_top_json(*top, options, out);
  } else {
    TopTable table = table_of(*top, options);
    table.hidden = hidden;
    print_table(table, options.width, out);
  }
  return out.finish(top->profile.totals);
}

}  // namespace
}  // namespace jfr::detail::profile

namespace jfr {

Result<ProfileTotals> print_top(Recording& recording, const ProfileOptions& profile,
                                const TopOptions& options, const Output& output) {
  return detail::profile::write_top(recording, profile, options, output);
}

}  // namespace jfr

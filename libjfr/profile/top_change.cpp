// Prints the rows of `jfrdump top --diff`: those whose share has changed most since a base.
#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <tuple>

#include "print/escape.hpp"
#include "profile/sample_types.hpp"
#include "profile/top_rows.hpp"
#include "profile/top_table.hpp"

namespace jfr::detail::profile {
namespace {

struct ChangedRow {
  std::string_view name;
  std::uint64_t base = 0;
  std::uint64_t now = 0;
  double points = 0;

  std::int64_t change() const {
    return static_cast<std::int64_t>(now) - static_cast<std::int64_t>(base);
  }
};

// Turns counts of samples into time. It returns false if they were not taken by a timer.
bool weigh_by_time(TopRows& top) {
  ProfileTotals& totals = top.profile.totals;
  if (totals.unit == ProfileUnit::nanoseconds) return true;
  const bool recorded = top.profile.period > 0;
  const auto period =
      static_cast<std::uint64_t>(recorded ? top.profile.period : top.profile.usual_period);
  if (totals.unit != ProfileUnit::samples || period == 0) return false;
  totals.unit = ProfileUnit::nanoseconds;
  totals.notes.push_back(fmt::format("weighed by time, with {} period of {}",
                                     recorded ? "its" : "an assumed",
                                     weight_text(period, totals.unit)));
  const auto scale = [&](std::uint64_t& weight) { weight = Amount::times(weight, period); };
  scale(totals.weight);
  scale(top.whole);
  for (TopRow& row : top.rows) {
    scale(row.self.weight);
    scale(row.total.weight);
  }
  return true;
}

// The absolute change means something only if a unit is worth the same on both sides.
Status use_one_unit(TopRows& now, TopRows& base) {
  const SummedProfile& a = now.profile;
  const SummedProfile& b = base.profile;
  const bool periods_differ =
      a.totals.unit == ProfileUnit::samples && a.period > 0 && b.period > 0 && a.period != b.period;
  if (a.totals.unit == b.totals.unit && !periods_differ) return {};
  const std::string units =
      fmt::format("{} and {}", name_of(b.totals.unit), name_of(a.totals.unit));
  if (weigh_by_time(now) && weigh_by_time(base)) return {};
  return Error{ErrorCode::unsupported,
               "the two profiles cannot be compared, since their weights are " + units};
}

std::vector<ChangedRow> compare_rows(const TopRows& now, const TopRows& base, bool by_total) {
  std::map<std::string_view, ChangedRow> by_name;
  for (const TopRow& row : base.rows)
    by_name[row.name].base = (by_total ? row.total : row.self).weight;
  for (const TopRow& row : now.rows)
    by_name[row.name].now = (by_total ? row.total : row.self).weight;
  std::vector<ChangedRow> rows;
  for (const auto& [name, row] : by_name) {
    // The difference is rounded, so that floating-point error does not make two equal shares look
    // different.
    const double points = std::round((now.percent(row.now) - base.percent(row.base)) * 1e9) / 1e9;
    if (row.base > 0 || row.now > 0)
      rows.push_back({name, row.base, row.now, points == 0 ? 0 : points});
  }
  std::ranges::sort(rows, {}, [](const ChangedRow& row) {
    return std::tuple(-std::abs(row.points), -row.points, -std::abs(row.change()), row.name);
  });
  return rows;
}

void print_change_json(const TopRows& now, const TopRows& base, const std::vector<ChangedRow>& rows,
                       const TopOptions& options, ProfileOutput& output) {
  base::Buffer& out = output.out();
  out.append('{');
  append_totals_json(out, now.profile.totals);
  out.append(",\n\"base\":{");
  append_totals_json(out, base.profile.totals);
  out.append("},\n\"by\":");
  print::append_json(out, row_title(options));
  out.append(fmt::format(R"(,"of":"{}","rows":[)", options.sort_by_total ? "total" : "self"));
  for (const ChangedRow& row : rows) {
    out.append(&row == rows.data() ? "\n{\"name\":" : ",\n{\"name\":");
    print::append_json(out, row.name);
    out.append(fmt::format(R"(,"base":{},"now":{},"change":{},"points":{}}})", row.base, row.now,
                           row.change(), row.points));
    if (!output.proceed()) return;
  }
  out.append("\n]}\n");
}

TopTable table_of_change(const TopRows& now, const TopRows& base,
                         const std::vector<ChangedRow>& rows, const TopOptions& options) {
  const ProfileUnit unit = now.profile.totals.unit;
  TopTable table{{"now: " + describe_profile(now.profile.totals),
                  "base: " + describe_profile(base.profile.totals)}};
  table.rows.push_back({{"base", "%", "now", "%", "change", "points"}, row_title(options)});
  for (const ChangedRow& row : rows) {
    const std::int64_t change = row.change();
    const std::string sign = change == 0 ? "" : change > 0 ? "+" : "-";
    table.rows.push_back(
        {{weight_text(row.base, unit), fmt::format("{:.1f}%", base.percent(row.base)),
          weight_text(row.now, unit), fmt::format("{:.1f}%", now.percent(row.now)),
          sign + weight_text(static_cast<std::uint64_t>(std::abs(change)), unit),
          row.points == 0 ? "0.0" : fmt::format("{:+.1f}", row.points)},
         row.name});
  }
  return table;
}

Result<ProfileChange> write_change(Recording& recording, Recording& base_recording,
                                   const ProfileOptions& profile, const TopOptions& options,
                                   const Output& output) {
  Result<TopRows> now = read_rows(recording, profile, options, {.compared = true});
  if (!now) return now.error();
  Result<TopRows> base = read_rows(base_recording, profile, options, {true, &now->profile.totals});
  if (!base) return base.error();
  if (const Status alike = use_one_unit(*now, *base); !alike) return alike.error();

  std::vector<ChangedRow> rows = compare_rows(*now, *base, options.sort_by_total);
  ProfileChange change{now->profile.totals, base->profile.totals};
  if (const auto grown =
          std::ranges::find_if(rows, [](const ChangedRow& row) { return row.points > 0; });
      grown != rows.end()) {
    change.row = grown->name;
    change.points = grown->points;
  }
  const std::size_t hidden = rows.size() - std::min(rows.size(), options.rows);
  rows.resize(rows.size() - hidden);

  ProfileOutput out(output, recording, now->profile.bytes_read + base->profile.bytes_read);
  if (options.json) {
    print_change_json(*now, *base, rows, options, out);
  } else {
    TopTable table = table_of_change(*now, *base, rows, options);
    table.hidden = hidden;
    print_table(table, options.width, out);
  }
  if (const Result<ProfileTotals> written = out.finish(change.totals); !written)
    return written.error();
  return change;
}

}  // namespace
}  // namespace jfr::detail::profile

namespace jfr {

Result<ProfileChange> print_top_change(Recording& recording, Recording& base,
                                       const ProfileOptions& profile, const TopOptions& options,
                                       const Output& output) {
  return detail::profile::write_change(recording, base, profile, options, output);
}

}  // namespace jfr

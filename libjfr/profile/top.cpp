// Prints the table of `jfrdump top`.
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <map>
#include <string>
#include <tuple>
#include <utility>
#include <vector>

#include "print/escape.hpp"
#include "profile/profile.hpp"
#include "profile/profile_text.hpp"
#include "profile/sample_types.hpp"

namespace jfr::detail::profile {
namespace {

using TopBy = TopOptions::By;

struct TopRow {
  std::string name;
  Amount self = {};
  Amount total = {};
};

std::string row_name(const ProfileFrame& frame, TopBy by) {
  if (by == TopBy::class_name && frame.code != ProfileFrame::Code::none)
    return frame.class_size == 0 ? "[no class]" : frame.name.substr(0, frame.class_size);
  return frame.name + frame.parameters + (frame.line > 0 ? ":" + std::to_string(frame.line) : "");
}

std::vector<TopRow> rows_by_frame(const Profile& profile, TopBy by) {
  std::vector<TopRow> rows;
  std::vector<std::size_t> row_of_frame;
  std::map<std::string, std::size_t> row_of_name;
  for (const ProfileFrame& frame : profile.frames) {
    const auto [found, added] = row_of_name.try_emplace(row_name(frame, by), rows.size());
    if (added) rows.push_back({found->first});
    row_of_frame.push_back(found->second);
  }
  // A recursive method counts once for each sample.
  std::vector<const Profile::Sample*> last_counted(rows.size());
  for (const Profile::Sample& sample : profile.samples) {
    const ProfileStack& stack = profile.stacks[sample.key.stack];
    rows[row_of_frame[stack.back()]].self.add(sample.amount);
    for (const std::uint32_t frame : stack) {
      const std::size_t row = row_of_frame[frame];
      if (std::exchange(last_counted[row], &sample) != &sample) rows[row].total.add(sample.amount);
    }
  }
  return rows;
}

std::vector<TopRow> rows_by_label(const Profile& profile, TopBy by) {
  std::map<std::int64_t, Amount> amounts;
  for (const auto& [key, amount] : profile.samples)
    amounts[by == TopBy::thread ? key.thread : key.user_data].add(amount);
  std::vector<TopRow> rows;
  rows.reserve(amounts.size());
  for (const auto& [label, amount] : amounts) {
    rows.push_back({by == TopBy::thread ? profile.threads[static_cast<std::size_t>(label)]
                                        : std::to_string(label),
                    amount, amount});
  }
  return rows;
}

std::string_view column_name(TopBy by) {
  return std::array{"method", "class", "line", "thread", "userData"}[static_cast<std::size_t>(by)];
}

void print_top_json(const std::vector<TopRow>& rows, const ProfileTotals& totals, TopBy by,
                    ProfileOutput& output) {
  base::Buffer& out = output.out();
  out.append('{');
  append_totals_json(out, totals);
  out.append(fmt::format(R"(,"by":"{}","rows":[)", column_name(by)));
  for (const TopRow& row : rows) {
    out.append(&row == rows.data() ? "\n{\"name\":" : ",\n{\"name\":");
    print::append_json(out, row.name);
    out.append(fmt::format(R"(,"self":{},"total":{},"selfSamples":{},"totalSamples":{}}})",
                           row.self.weight, row.total.weight, row.self.samples, row.total.samples));
    if (!output.proceed()) return;
  }
  out.append("\n]}\n");
}

void print_top_table(const std::vector<TopRow>& rows, std::size_t hidden,
                     const ProfileTotals& totals, TopBy by, ProfileOutput& output) {
  const bool nests = by < TopBy::thread;
  std::size_t width = 5;
  for (const TopRow& row : rows) {
    for (const Amount& amount : {row.self, row.total})
      width = std::max(width, weight_text(amount.weight, totals.unit).size());
  }
  const auto cells = [&](const Amount& amount) {
    const auto whole = static_cast<double>(std::max<std::uint64_t>(totals.weight, 1));
    return fmt::format("{:>{}} {:6.1f}%  ", weight_text(amount.weight, totals.unit), width,
                       100 * static_cast<double>(amount.weight) / whole);
  };
  const auto heading = [&](const char* word) {
    return fmt::format("{:>{}} {:>7}  ", word, width, "%");
  };
  base::Buffer& out = output.out();
  out.append(describe_profile(totals) + "\n\n" + (nests ? heading("self") : "") + heading("total"));
  out.append(fmt::format("{}\n", column_name(by)));
  for (const TopRow& row : rows) {
    out.append((nests ? cells(row.self) : "") + cells(row.total));
    print::append_one_line(out, row.name);
    out.append('\n');
    if (!output.proceed()) return;
  }
  if (hidden > 0) out.append(fmt::format("... and {} more\n", with_commas(hidden)));
}

Result<ProfileTotals> write_top(Recording& recording, const ProfileOptions& profile,
                                const TopOptions& options, const Output& output) {
  const TopBy by = options.by;
  ProfileOptions chosen = profile;
  if (by == TopBy::user_data) {
    chosen.kind = profile.kind.value_or(ProfileKind::request);
    if (chosen.kind != ProfileKind::request)
      return Error{ErrorCode::invalid_argument, "only the request profile has userData"};
  }
  const Result<Profile> read = read_profile(recording, chosen,
                                            {.parameters = by == TopBy::method || by == TopBy::line,
                                             .lines = by == TopBy::line,
                                             .threads = by == TopBy::thread,
                                             .user_data = by == TopBy::user_data});
  if (!read) return read.error();

  std::vector<TopRow> rows =
      by < TopBy::thread ? rows_by_frame(*read, by) : rows_by_label(*read, by);
  const auto rank = [&](const TopRow& row) {
    return std::tuple(options.sort_by_total ? row.total.weight : 0, row.self.weight,
                      row.total.weight);
  };
  std::ranges::sort(rows, [&](const TopRow& a, const TopRow& b) {
    return rank(a) != rank(b) ? rank(a) > rank(b) : a.name < b.name;
  });
  const std::size_t hidden = rows.size() - std::min(rows.size(), options.rows);
  rows.resize(rows.size() - hidden);

  ProfileOutput out(output, recording, read->bytes_read);
  if (options.json)
    print_top_json(rows, read->totals, by, out);
  else
    print_top_table(rows, hidden, read->totals, by, out);
  return out.finish(read->totals);
}

}  // namespace
}  // namespace jfr::detail::profile

namespace jfr {

Result<ProfileTotals> print_top(Recording& recording, const ProfileOptions& profile,
                                const TopOptions& options, const Output& output) {
  return detail::profile::write_top(recording, profile, options, output);
}

}  // namespace jfr

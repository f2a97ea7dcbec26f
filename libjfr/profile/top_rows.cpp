#include "profile/top_rows.hpp"

#include <array>
#include <map>
#include <utility>

namespace jfr::detail::profile {
namespace {

using TopBy = TopOptions::By;

// A recursive method counts once for each sample.
struct CountedRow {
  Amount self;
  Amount total;
  const SummedProfile::Sample* last = nullptr;
};
using RowsByName = std::map<std::string, CountedRow>;

std::string row_name(const ProfileFrame& frame, TopBy by) {
  if (by == TopBy::class_name && frame.code < ProfileFrame::Code::none)
    return frame.class_size == 0 ? "[no class]" : frame.name.substr(0, frame.class_size);
  return frame.name + frame.parameters + (frame.line > 0 ? ":" + std::to_string(frame.line) : "");
}

RowsByName rows_by_frame(const SummedProfile& profile, TopBy by) {
  RowsByName rows;
  std::vector<CountedRow*> of_frame;
  of_frame.reserve(profile.frames.size());
  // The frames are sorted much as the rows are, so most rows go at the end.
  for (const ProfileFrame& frame : profile.frames)
    of_frame.push_back(&rows.try_emplace(rows.end(), row_name(frame, by))->second);
  for (const SummedProfile::Sample& sample : profile.samples) {
    const ProfileStack& stack = profile.stacks[sample.key.stack];
    of_frame[stack.back()]->self.add(sample.amount);
    for (const std::uint32_t frame : stack) {
      if (std::exchange(of_frame[frame]->last, &sample) != &sample)
        of_frame[frame]->total.add(sample.amount);
    }
  }
  return rows;
}

RowsByName rows_by_label(const SummedProfile& profile, const TopOptions& options) {
  RowsByName rows;
  for (const auto& [key, amount] : profile.samples) {
    CountedRow& row = !options.field.empty()        ? rows[profile.values[key.value]]
                      : options.by == TopBy::thread ? rows[profile.threads[key.thread]]
                                                    : rows[std::to_string(key.user_data)];
    row.self.add(amount);
    row.total.add(amount);
  }
  return rows;
}

}  // namespace

std::string_view row_title(const TopOptions& options) {
  if (!options.field.empty()) return options.field;
  return std::array{"method", "class", "line", "thread", "userData"}.at(
      static_cast<std::size_t>(options.by));
}

Result<TopRows> read_rows(Recording& recording, const ProfileOptions& profile,
                          const TopOptions& options, const RowsUse& use) {
  const auto is_by = [&](TopBy by) { return options.field.empty() && options.by == by; };
  // In a profile of samples, userData is a field like any other.
  const bool by_context = is_by(TopBy::user_data) &&
                          (profile.kind == ProfileKind::cpu || profile.kind == ProfileKind::wall);
  if (by_context) {
    TopOptions by_field = options;
    by_field.field = "userData";
    Result<TopRows> rows = read_rows(recording, profile, by_field, use);
    // Release 0.1.0 took these options for wrong usage, so that stays their exit code.
    if (!rows && rows.error().code == ErrorCode::unsupported)
      return Error{ErrorCode::invalid_argument, rows.error().message};
    return rows;
  }
  if (is_by(TopBy::user_data) &&
      profile.kind.value_or(ProfileKind::request) != ProfileKind::request)
    return Error{ErrorCode::invalid_argument,
                 "only the profiles request, cpu and wall have userData"};
  // The JSON of one profile is for programs, which get every sample.
  const bool hides_idle = (use.compared || !options.json) && profile.filter.events.empty();
  const ProfileDetail detail{
      .stacks = rows_nest(options),
      .parameters = is_by(TopBy::method) || is_by(TopBy::line),
      .lines = is_by(TopBy::line),
      .threads = is_by(TopBy::thread),
      .user_data = is_by(TopBy::user_data),
      .needs_user_data = is_by(TopBy::user_data),
      .field = options.field,
      .idle = hides_idle ? ProfileDetail::Idle::leave_out : ProfileDetail::Idle::keep,
      .compared = use.compared};
  Result<SummedProfile> read = use.now != nullptr ? sum_base(recording, *use.now, profile, detail)
                                                  : sum_samples(recording, profile, detail);
  if (!read) return read.error();

  TopRows top{{.totals = read->totals,
               .period = read->period,
               .usual_period = read->usual_period,
               .bytes_read = read->bytes_read}};
  for (const SummedProfile::Sample& sample : read->samples)
    Amount::add(top.whole, sample.amount.weight);
  RowsByName rows =
      rows_nest(options) ? rows_by_frame(*read, options.by) : rows_by_label(*read, options);
  top.rows.reserve(rows.size());
  while (!rows.empty()) {
    const RowsByName::node_type row = rows.extract(rows.begin());
    top.rows.push_back({std::move(row.key()), row.mapped().self, row.mapped().total});
  }
  return top;
}

}  // namespace jfr::detail::profile

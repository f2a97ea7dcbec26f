#include "query/table_builder.hpp"

#include <algorithm>
#include <map>
#include <numeric>
#include <utility>

namespace jfr::detail::query {
namespace {

struct Extremes {
  std::uint32_t first = 0;
  std::uint32_t last = 0;
};

// Rows with the same end time are ordered as they are in the batch.
Extremes first_and_last_to_end(const Feed& feed) {
  Extremes rows{feed.rows[0], feed.rows[0]};
  if (feed.ends.empty()) return rows;
  std::int64_t earliest = INT64_MAX;
  std::int64_t latest = INT64_MIN;
  for (const std::uint32_t row : feed.rows) {
    const std::int64_t end = feed.ends[row];
    rows.first = end < earliest ? row : rows.first;
    rows.last = end >= latest ? row : rows.last;
    earliest = std::min(earliest, end);
    latest = std::max(latest, end);
  }
  return rows;
}

}  // namespace

Plan::Plan(const Query& given)
    : query(&given), has_groups(given.has_groups()), needs_times(!has_groups || given.latest_only) {
  for (const Column& column : given.columns) {
    if (has_groups && column.function == Function::none) {
      positions.push_back(static_cast<std::size_t>(std::ranges::find(given.keys, column.field) -
                                                   given.keys.begin()));
      continue;
    }
    const Keep keep = keep_for(column.function);
    needs_times |= goes_by_time(keep);
    const auto shared = std::ranges::find_if(inputs, [&](const Input& input) {
      return has_groups && input.keep == keep && input.column->field == column.field &&
             input.column->sources == column.sources;
    });
    positions.push_back(static_cast<std::size_t>(shared - inputs.begin()));
    if (shared == inputs.end()) inputs.push_back({&column, keep});
  }
}

std::size_t TableBuilder::group_of(const Value* const* key, Tally& tally) {
  const std::size_t group = groups_.number_of(key, tally);
  if (group == ends_.size()) {
    ends_.push_back(INT64_MIN);
    is_row_.push_back(false);
    for (std::size_t i = 0; i < plan_->inputs.size(); ++i) accumulators_.emplace_back();
    tally.bytes +=
        plan_->inputs.size() * sizeof(Accumulator) + plan_->positions.size() * sizeof(Value);
  }
  return group;
}

// For a batch whose rows all have the same key, as when events are grouped by their type.
void TableBuilder::add_to_one_group(const Feed& feed, Tally& tally) {
  const Value no_run;
  std::vector<const Value*> key(plan_->key_width(), &no_run);
  for (std::size_t i = 0; i < feed.keys.size(); ++i) key[i] = &feed.keys[i]->at(feed.rows[0]);
  const std::size_t group = group_of(key.data(), tally);
  if (feed.makes_rows) is_row_[group] = true;

  const Extremes by_end = first_and_last_to_end(feed);
  if (plan_->query->latest_only) ends_[group] = std::max(ends_[group], feed.ends[by_end.last]);

  const std::size_t width = plan_->inputs.size();
  for (std::size_t input = 0; input < width; ++input) {
    const FieldReader* const reader = feed.inputs[input];
    if (reader == nullptr) continue;
    const Keep keep = plan_->inputs[input].keep;
    Accumulator& accumulator = accumulators_[group * width + input];
    const auto add_row = [&](std::uint32_t row) {
      accumulator.add(keep, reader->at(row), feed.ends.empty() ? 0 : feed.ends[row], tally);
    };
    if (plan_->inputs[input].column->field.empty())
      accumulator.count_events(feed.rows.size());
    else if (keep == Keep::first || keep == Keep::last)
      add_row(keep == Keep::first ? by_end.first : by_end.last);
    else
      std::ranges::for_each(feed.rows, add_row);
  }
}

void TableBuilder::add_to_groups(const Feed& feed, Tally& tally) {
  if (!feed.rows.empty() && std::ranges::all_of(feed.keys, &FieldReader::is_constant))
    return add_to_one_group(feed, tally);
  const Value no_run;  // merge() puts the run's number in its place
  std::vector<const Value*> key(plan_->key_width(), &no_run);
  group_of_row_.clear();
  for (const std::uint32_t row : feed.rows) {
    // Equal objects of a slice have one address, so a series of events with one key needs only one
    // look-up.
    bool same = !group_of_row_.empty();
    for (std::size_t i = 0; i < feed.keys.size(); ++i) {
      const Value* const value = &feed.keys[i]->at(row);
      same &= std::exchange(key[i], value) == value;
    }
    const std::size_t group = same ? group_of_row_.back() : group_of(key.data(), tally);
    group_of_row_.push_back(static_cast<std::uint32_t>(group));
    if (!same && feed.makes_rows) is_row_[group] = true;
    if (plan_->query->latest_only) ends_[group] = std::max(ends_[group], feed.ends[row]);
  }
  const std::size_t width = plan_->inputs.size();
  for (std::size_t input = 0; input < width; ++input) {
    const FieldReader* const reader = feed.inputs[input];
    if (reader == nullptr) continue;
    const Keep keep = plan_->inputs[input].keep;
    const bool counts_events = plan_->inputs[input].column->field.empty();
    for (std::size_t i = 0; i < feed.rows.size(); ++i) {
      Accumulator& accumulator = accumulators_[group_of_row_[i] * width + input];
      const std::uint32_t row = feed.rows[i];
      if (counts_events)
        accumulator.count_events(1);
      else
        accumulator.add(keep, reader->at(row), feed.ends.empty() ? 0 : feed.ends[row], tally);
    }
  }
}

void TableBuilder::add(const Feed& feed, Tally& tally) {
  if (feed.makes_rows) events_ += feed.rows.size();
  if (plan_->has_groups) {
    add_to_groups(feed, tally);
    return;
  }
  for (const std::uint32_t row : feed.rows) {
    ends_.push_back(feed.ends[row]);
    for (const FieldReader* reader : feed.inputs)
      cells_.push_back(reader != nullptr ? reader->at(row) : Value());
  }
  tally.bytes += feed.rows.size() * feed.inputs.size() * sizeof(Value);
  cut_if_long(tally);
}

// Sorts and cuts a list once it has about twice Query::max_rows, which bounds its memory.
void TableBuilder::cut_if_long(Tally& tally) {
  constexpr std::size_t kSpareRows = 1024;
  if (ends_.size() < kSpareRows || (ends_.size() - kSpareRows) / 2 < plan_->query->max_rows) return;
  const std::size_t before = cells_.size();
  sort_and_cut();
  tally.bytes -= (before - cells_.size()) * sizeof(Value);
}

// A slice's run is known only when the slice is merged.
void TableBuilder::fill_in_run(std::int64_t run) {
  const std::vector<Column>& columns = plan_->query->columns;
  for (std::size_t column = 0; column < columns.size(); ++column) {
    if (columns[column].field != kRunField) continue;
    for (std::size_t at = column; at < cells_.size(); at += columns.size())
      cells_[at] = Value::of_integer(run);
  }
}

void TableBuilder::merge(TableBuilder&& later, Tally& tally) {
  TableBuilder taken = std::move(later);
  events_ += taken.events_;
  if (!plan_->has_groups) {
    if (taken.ends_.size() > plan_->query->max_rows) taken.sort_and_cut();
    taken.fill_in_run(tally.run);
    for (Value& value : taken.cells_) tally.add_object(cells_.emplace_back(std::move(value)));
    ends_.insert(ends_.end(), taken.ends_.begin(), taken.ends_.end());
    tally.bytes += taken.cells_.size() * sizeof(Value);
    cut_if_long(tally);
    return;
  }
  const Value run = Value::of_integer(tally.run);
  std::vector<const Value*> key(plan_->key_width(), &run);
  const std::size_t width = plan_->inputs.size();
  for (std::size_t from = 0; from < taken.groups_.size(); ++from) {
    for (std::size_t i = 0; i < plan_->query->keys.size(); ++i)
      key[i] = &taken.groups_.values()[from * key.size() + i];
    const std::size_t to = group_of(key.data(), tally);
    ends_[to] = std::max(ends_[to], taken.ends_[from]);
    if (taken.is_row_[from]) is_row_[to] = true;
    for (std::size_t input = 0; input < width; ++input) {
      accumulators_[to * width + input].merge(
          plan_->inputs[input].keep, std::move(taken.accumulators_[from * width + input]), tally);
    }
  }
}

std::vector<bool> TableBuilder::groups_to_show() const {
  std::vector<bool> shown = is_row_;
  if (!plan_->query->latest_only) return shown;
  const auto run_of = [&](std::size_t group) {
    return plan_->query->per_run ? groups_.values()[(group + 1) * plan_->key_width() - 1].bits : 0;
  };
  std::map<std::int64_t, std::int64_t> latest;
  for (std::size_t group = 0; group < shown.size(); ++group) {
    std::int64_t& end = latest.try_emplace(run_of(group), INT64_MIN).first->second;
    end = std::max(end, ends_[group]);
  }
  for (std::size_t group = 0; group < shown.size(); ++group) {
    if (ends_[group] != latest[run_of(group)]) shown[group] = false;
  }
  return shown;
}

void TableBuilder::compute_groups() {
  const Query& query = *plan_->query;
  if (Tally unused; plan_->key_width() == 0) is_row_[group_of(nullptr, unused)] = true;
  const std::vector<bool> shown = groups_to_show();
  cells_.reserve(groups_.size() * query.columns.size());
  for (std::size_t group = 0; group < groups_.size(); ++group) {
    for (std::size_t i = 0; i < query.columns.size() && shown[group]; ++i) {
      const Column& column = query.columns[i];
      const std::size_t position = plan_->positions[i];
      cells_.push_back(column.function == Function::none
                           ? groups_.values().at(group * plan_->key_width() + position)
                           : accumulators_[group * plan_->inputs.size() + position].result(column));
    }
  }
  ends_.assign(cells_.size() / query.columns.size(), 0);
  accumulators_ = std::vector<Accumulator>();
}

void TableBuilder::compute_shares() {
  const std::vector<Column>& columns = plan_->query->columns;
  for (std::size_t column = 0; column < columns.size(); ++column) {
    if (!columns[column].share) continue;
    long double total = 0;
    for (std::size_t at = column; at < cells_.size(); at += columns.size())
      total += cells_[at].is_missing() ? 0 : cells_[at].number();
    for (std::size_t at = column; at < cells_.size(); at += columns.size()) {
      if (cells_[at].is_number() && !cells_[at].is_missing())
        cells_[at] = Value::of_real(
            total == 0 ? 0 : static_cast<double>(cells_[at].number() / total), Measure::percentage);
    }
  }
}

void TableBuilder::sort_and_cut() {
  const Query& query = *plan_->query;
  const std::size_t width = query.columns.size();
  std::vector<std::size_t> rows(ends_.size());
  std::iota(rows.begin(), rows.end(), 0);
  // Rows that an earlier cut has kept came before all others, so the position still breaks ties.
  const auto before = [&](std::size_t one, std::size_t other) {
    for (const SortKey& key : query.order) {
      const Value& left = cells_[one * width + key.column];
      const Value& right = cells_[other * width + key.column];
      const int order = key.direction == SortKey::Direction::natural
                            ? compare_naturally(left, right)
                            : compare(left, right);
      if (order != 0) return (order > 0) == (key.direction == SortKey::Direction::descending);
    }
    return std::pair(ends_[one], one) < std::pair(ends_[other], other);
  };
  if (rows.size() > query.max_rows) {
    std::ranges::nth_element(rows, rows.begin() + static_cast<std::ptrdiff_t>(query.max_rows),
                             before);
    rows.resize(query.max_rows);
  }
  std::ranges::sort(rows, before);
  std::vector<Value> cells;
  std::vector<std::int64_t> ends;
  cells.reserve(rows.size() * width);
  for (const std::size_t row : rows) {
    for (std::size_t i = 0; i < width; ++i) cells.push_back(std::move(cells_[row * width + i]));
    ends.push_back(ends_[row]);
  }
  cells_ = std::move(cells);
  ends_ = std::move(ends);
}

Table TableBuilder::finish() {
  if (plan_->has_groups) compute_groups();
  compute_shares();
  sort_and_cut();
  const std::vector<Column>& columns = plan_->query->columns;
  Table table{.columns = columns, .events = events_};
  std::erase_if(table.columns, [](const Column& column) { return column.hidden; });
  std::size_t kept = 0;
  for (std::size_t at = 0; at < cells_.size(); ++at) {
    if (!columns[at % columns.size()].hidden) std::swap(cells_[kept++], cells_[at]);
  }
  cells_.resize(kept);
  table.cells = std::move(cells_);
  return table;
}

}  // namespace jfr::detail::query

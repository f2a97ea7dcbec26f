// Collects queries, each with the function that takes its rows, and answers them all in one pass.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "query/engine.hpp"

namespace jfr::detail::report {

using Sources = std::vector<query::Source>;

/// A row of an answer, whose cells are looked up by column name. A missing value is 0 or empty.
class Row {
 public:
  Row(const query::Table& table, std::size_t index) : table_(&table), index_(index) {}

  /// The position of its run in Scope::runs.
  std::size_t run() const { return static_cast<std::size_t>(table_->row(index_).back().bits); }
  const query::Value& operator[](std::string_view column) const;
  bool has(std::string_view column) const { return !(*this)[column].is_missing(); }
  double number(std::string_view column) const;
  /// An instant or a timespan, between 0 and kLatestTime.
  std::int64_t nanos(std::string_view column) const;
  /// Text that is fit for a message.
  std::string name(std::string_view column) const;
  /// For a list, whether more events matched than it has rows.
  bool is_from_cut_list() const { return table_->events > table_->rows(); }

 private:
  const query::Table* table_;
  std::size_t index_;
};

/// A source for each of those types, such as "jdk.FileRead, jdk.FileWrite", with those ranges.
Sources events_of(std::string_view types, const std::vector<query::Range>& ranges = {});
/// The events of one type in which a field has that text.
Sources events_with(std::string_view type, std::string_view field, std::string_view text,
                    const std::vector<query::Range>& ranges = {});
Sources operator+(Sources first, const Sources& second);

// Columns are written as "appFrame, count, total=sum(duration)". A name before "=" is optional.

/// A row for each run and each group. The keys are the columns without a function, and those that
/// are times are rounded down to a multiple of `every`.
query::Query groups(Sources sources, std::string_view columns, std::int64_t every = 0);
/// A row for each of the `most` events that have the highest values in the first column.
query::Query highest(Sources sources, std::string_view columns, std::size_t most);
/// Orders the rows by a column, from its highest value down.
query::Query sorted_by(std::string_view column, query::Query query);
query::Query unfiltered(query::Query query);

class Questions {
 public:
  using TakeRow = std::function<void(const Row&)>;

  void ask(query::Query query, TakeRow take);
  /// Gives each function its rows, in the order in which the questions were asked. Only the rows of
  /// the first `runs` runs are given, in case a live recording has grown since they were counted.
  Result<query::Catalog> answer(Recording& recording, const Filter& filter, std::size_t runs) const;

 private:
  std::vector<query::Query> queries_;
  std::vector<TakeRow> takers_;
};

}  // namespace jfr::detail::report

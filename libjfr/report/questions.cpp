#include "report/questions.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "query/lists.hpp"
#include "report/stretches.hpp"
#include "report/wording.hpp"

namespace jfr::detail::report {
namespace {

// The tests ask every question, so a column that does not parse cannot be released.
std::vector<query::Column> parse_columns(std::string_view text) {
  std::vector<query::Column> columns;
  for (const std::string_view item : query::split(text, ',')) {
    const std::size_t equals = item.find('=');
    const std::string_view formula =
        equals == std::string_view::npos ? item : item.substr(equals + 1);
    columns.push_back(*query::parse_column(formula, true));
    columns.back().name = item.substr(0, equals);
  }
  columns.push_back({.name = "run", .field = std::string(query::kRunField)});
  return columns;
}

std::size_t position_of(std::string_view name, const std::vector<query::Column>& columns) {
  const auto found = std::ranges::find(columns, name, &query::Column::name);
  return static_cast<std::size_t>(found - columns.begin());
}

}  // namespace

const query::Value& Row::operator[](std::string_view column) const {
  static const query::Value missing;
  const std::size_t position = position_of(column, table_->columns);
  return position < table_->columns.size() ? table_->row(index_)[position] : missing;
}

double Row::number(std::string_view column) const {
  const query::Value& value = (*this)[column];
  if (!value.is_number() || value.is_missing()) return 0;
  const auto number = static_cast<double>(value.number());
  return std::isfinite(number) ? number : 0;
}

std::int64_t Row::nanos(std::string_view column) const {
  const query::Value& value = (*this)[column];
  if (!value.is_number() || value.is_real() || value.is_missing()) return 0;
  return std::clamp<std::int64_t>(value.bits, 0, kLatestTime);
}

std::string Row::name(std::string_view column) const { return name_text((*this)[column].text()); }

Sources events_of(std::string_view types, const std::vector<query::Range>& ranges) {
  Sources sources;
  for (const std::string_view type : query::split(types, ','))
    sources.push_back({.events = std::string(type), .ranges = ranges});
  return sources;
}

Sources events_with(std::string_view type, std::string_view field, std::string_view text,
                    const std::vector<query::Range>& ranges) {
  return {{.events = std::string(type),
           .tested = std::string(field),
           .wanted = std::string(text),
           .ranges = ranges}};
}

Sources operator+(Sources first, const Sources& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

query::Query groups(Sources sources, std::string_view columns, std::int64_t every) {
  query::Query query{.sources = std::move(sources),
                     .every = every,
                     .columns = parse_columns(columns),
                     .per_run = true};
  for (const query::Column& column : query.columns) {
    if (column.function == query::Function::none && column.field != query::kRunField)
      query.keys.push_back(column.field);
  }
  return query;
}

query::Query highest(Sources sources, std::string_view columns, std::size_t most) {
  return {.sources = std::move(sources),
          .columns = parse_columns(columns),
          .order = {{0, query::SortKey::Direction::descending}},
          .max_rows = most};
}

query::Query sorted_by(std::string_view column, query::Query query) {
  query.order = {{position_of(column, query.columns), query::SortKey::Direction::descending}};
  return query;
}

query::Query unfiltered(query::Query query) {
  query.ignores_filter = true;
  return query;
}

void Questions::ask(query::Query query, TakeRow take) {
  queries_.push_back(std::move(query));
  takers_.push_back(std::move(take));
}

Result<query::Catalog> Questions::answer(Recording& recording, const Filter& filter,
                                         std::size_t runs) const {
  Result<query::Answers> answers = query::answer(recording, queries_, filter);
  if (!answers) return answers.error();
  for (std::size_t i = 0; i < queries_.size(); ++i) {
    const query::Table table = std::move(answers->tables[i]);
    for (std::size_t index = 0; index < table.rows(); ++index) {
      if (const Row row(table, index); row.run() < runs) takers_[i](row);
    }
  }
  return std::move(answers->catalog);
}

}  // namespace jfr::detail::report

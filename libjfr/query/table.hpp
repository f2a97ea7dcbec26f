// The answer to a query. Printing it is another step.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "query/query.hpp"
#include "query/value.hpp"

namespace jfr::detail::query {

struct Table {
  /// The query's columns, without the hidden ones.
  std::vector<Column> columns;
  /// Row after row.
  std::vector<Value> cells = {};
  /// How many events went into it. A query with functions and no keys has a row even without any.
  std::uint64_t events = 0;

  std::size_t rows() const { return columns.empty() ? 0 : cells.size() / columns.size(); }
  std::span<const Value> row(std::size_t index) const {
    return std::span(cells).subspan(index * columns.size(), columns.size());
  }
};

}  // namespace jfr::detail::query

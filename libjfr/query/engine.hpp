// Answers any number of queries in one pass over a recording, on several threads.
#pragma once

#include <span>
#include <vector>

#include <jfr/reader.hpp>

#include "query/catalog.hpp"
#include "query/table.hpp"
#include "query/value_namer.hpp"

namespace jfr::detail::query {

struct Answers {
  /// One for each query.
  std::vector<Table> tables;
  Catalog catalog;
};

/// Only the events that pass `filter` count. A field that an event's type lacks is null; use
/// Catalog::check_fields() on a query that a user wrote. Damage is reported in the recording's
/// status. This fails for a bad filter, for tables past the limit "table-size", and for a function
/// of a field whose unit changes.
Result<Answers> answer(Recording& recording, std::span<const Query> queries,
                       const Filter& filter = {}, const Detail& detail = {});

}  // namespace jfr::detail::query

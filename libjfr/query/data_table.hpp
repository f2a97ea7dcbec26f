// Writes tables as CSV and JSON, with their raw values.
#pragma once

#include <span>

#include "query/page.hpp"
#include "query/table.hpp"
#include "query/view.hpp"

namespace jfr::detail::query {

// There is a table for each view. With `named`, each row starts with the column "view", which has
// its view's name. A view without events has no rows, unless it is a user's table without keys.

/// Each table has a line of headings. With `named`, an empty line lies between two tables.
void write_csv(std::span<const View> views, std::span<const Table> tables, bool named, Page& page);
/// One array has the rows of all the tables.
void write_json(std::span<const View> views, std::span<const Table> tables, bool named, Page& page);

}  // namespace jfr::detail::query

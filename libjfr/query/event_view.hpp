// Makes the views of an event type: the list of its events, and the user's own tables.
#pragma once

#include <jfr/view.hpp>

#include "model/type_table.hpp"
#include "query/view.hpp"

namespace jfr::detail::query {

/// A row for each event, with a column for each field. In text and CSV, a structure has a column
/// for each of its own fields.
Result<View> list_events(const model::Layout& type, ViewFormat format);

/// Whether the options have `by`, `every` or `show`.
bool asks_for_columns(const ViewOptions& options);
/// The table that those options ask for.
Result<View> custom_view(const ViewOptions& options);

/// Applies the options `sort` and `rows`. `sort` may name a column by its heading, so the headings
/// must be filled in first.
Status choose_rows(const ViewOptions& options, View& view);

}  // namespace jfr::detail::query

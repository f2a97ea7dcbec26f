// Lays a table out as text, in the way of `jfr view`.
#pragma once

#include <jfr/view.hpp>

#include "query/page.hpp"
#include "query/table.hpp"
#include "query/view.hpp"

namespace jfr::detail::query {

/// The most that ViewOptions::width and ViewOptions::cell_height may be.
inline constexpr std::size_t kMaxTextSize = 10'000;

/// Writes the view's title, and then its headings and rows or its form.
void write_text(const View& view, const Table& table, const ViewOptions& options, Page& page);

/// Writes names in as many columns as `columns`, from top to bottom.
void write_name_columns(const std::vector<std::string>& names, std::size_t columns,
                        base::Buffer& out);

}  // namespace jfr::detail::query

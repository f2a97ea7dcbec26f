#include "query/data_table.hpp"

#include <algorithm>
#include <utility>

#include "print/escape.hpp"
#include "query/value_text.hpp"

namespace jfr::detail::query {
namespace {

std::size_t rows_to_write(const View& view, const Table& table) {
  return table.events > 0 || view.is_custom ? table.rows() : 0;
}

// A heading is quoted only if it has a character that may need it.
void append_csv_heading(base::Buffer& out, const std::string& heading) {
  const auto is_plain = [](char each) {
    return (each >= 'a' && each <= 'z') || (each >= 'A' && each <= 'Z') ||
           (each >= '0' && each <= '9') ||
           std::string_view(" ._()%").find(each) != std::string_view::npos;
  };
  if (std::ranges::all_of(heading, is_plain))
    out.append(heading);
  else
    append_csv_text(out, heading);
}

void append_csv_row(base::Buffer& out, std::span<const Value> values, bool follows_name) {
  // Readers skip an empty line, so a lone null is written as empty text.
  if (!follows_name && values.size() == 1 && values[0].is_null()) append_csv_text(out, "");
  for (const Value& value : values) {
    append_csv_value(out, value);
    out.append(&value == &values.back() ? '\n' : ',');
  }
}

}  // namespace

void write_csv(std::span<const View> views, std::span<const Table> tables, bool named, Page& page) {
  base::Buffer& out = page.out();
  bool is_first = true;
  for (std::size_t i = 0; i < tables.size(); ++i) {
    const Table& table = tables[i];
    const std::size_t rows = rows_to_write(views[i], table);
    if (named && rows == 0) continue;
    if (!std::exchange(is_first, false)) out.append('\n');
    if (named) out.append("view,");
    for (const Column& column : table.columns) {
      append_csv_heading(out, column.name);
      out.append(&column == &table.columns.back() ? '\n' : ',');
    }
    for (std::size_t row = 0; row < rows && page.end_row(); ++row) {
      if (named) {
        append_csv_text(out, views[i].name);
        out.append(',');
      }
      append_csv_row(out, table.row(row), named);
    }
  }
}

void write_json(std::span<const View> views, std::span<const Table> tables, bool named,
                Page& page) {
  base::Buffer& out = page.out();
  bool is_first = true;
  out.append('[');
  for (std::size_t i = 0; i < tables.size(); ++i) {
    const Table& table = tables[i];
    for (std::size_t row = 0; row < rows_to_write(views[i], table) && page.end_row(); ++row) {
      out.append(std::exchange(is_first, false) ? "\n{" : ",\n{");
      if (named) {
        out.append("\"view\":");
        print::append_json(out, views[i].name);
        out.append(',');
      }
      for (std::size_t column = 0; column < table.columns.size(); ++column) {
        const std::string& name = table.columns[column].name;
        print::append_json(out, named && name == "view" ? ".view" : name);
        out.append(':');
        append_json_value(out, table.row(row)[column]);
        out.append(column + 1 == table.columns.size() ? '}' : ',');
      }
    }
  }
  out.append(is_first ? "]\n" : "\n]\n");
}

}  // namespace jfr::detail::query

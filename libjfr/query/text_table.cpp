#include "query/text_table.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <functional>
#include <numeric>
#include <utility>

#include "base/quantities.hpp"
#include "print/text_cells.hpp"
#include "query/lists.hpp"
#include "query/value_text.hpp"

namespace jfr::detail::query {
namespace {

using Lines = std::vector<std::string>;

constexpr std::size_t kUsualWidth = 80;

// Titles and headings come from the recording too, so they are escaped as its values are.
std::string one_line(const std::string& text) { return readable_text(Value::of_text(text)); }

void end_line(base::Buffer& out) {
  std::size_t size = out.size();
  while (size > 0 && out.text()[size - 1] == ' ') --size;
  out.truncate(size);
  out.append('\n');
}

// In a user's table, instants have the digits and the date that tell its intervals apart.
TextStyle style_of(const View& view, const Table& table) {
  TextStyle style;
  if (!view.is_custom) return style;
  style.unsigned_longs = true;
  const std::int64_t every = view.query.every;
  style.decimals = every % 1000 != 0 ? 9 : every % 1'000'000 != 0 ? 6 : 3;
  if (every != 0 && every % base::kNanosPerSecond == 0) style.decimals = 0;
  const Value* earliest = nullptr;
  const Value* latest = nullptr;
  for (const Value& value : table.cells) {
    if (!value.is_instant()) continue;
    if (earliest == nullptr || compare(value, *earliest) < 0) earliest = &value;
    if (latest == nullptr || compare(value, *latest) > 0) latest = &value;
  }
  const auto day = [](const Value* value) {
    return readable_text(*value, {}, {.date = true}).substr(0, 10);
  };
  style.date = earliest != nullptr && day(earliest) != day(latest);
  return style;
}

class TextTable {
 public:
  TextTable(const View& view, const Table& table, const ViewOptions& options)
      : view_(view),
        table_(table),
        options_(options),
        style_(style_of(view, table)),
        widths_(table.columns.size()) {
    for (const Column& column : table.columns) {
      headings_.push_back(Value::of_text(column.label));
      if (options.verbose && !view.is_custom)
        formulas_.push_back(Value::of_text('(' + formula_of(column) + ')'));
    }
  }

  void write(Page& page) {
    choose_widths();
    base::Buffer& out = page.out();
    const std::string title =
        one_line(view_.title) + (view_.is_experimental ? " (Experimental)" : "");
    const std::size_t width = used_width();
    const std::size_t room =
        options_.width == 0 && options_.max_width != 0 ? options_.max_width : SIZE_MAX;
    out.append('\n');
    out.fill((width - std::min(width, print::width_of(title))) / 2, ' ');
    out.append(print::truncated(title, room, false) + "\n\n");
    write_row(headings_, out);
    if (!formulas_.empty()) write_row(formulas_, out);
    for (const std::size_t each : widths_) {
      out.fill(each, '-');
      out.append(' ');
    }
    end_line(out);
    for (std::size_t row = 0; row < table_.rows() && page.end_row(); ++row)
      write_row(table_.row(row), out);
  }

 private:
  std::size_t height(std::size_t column) const {
    return options_.cell_height != 0 ? options_.cell_height : table_.columns[column].lines;
  }
  // Each column is followed by one space.
  std::size_t used_width() const {
    return std::accumulate(widths_.begin(), widths_.end(), widths_.size());
  }

  // The items of a stack or a set that the cell has lines for, or else the value's one text.
  Lines items_of(const Value& value, std::size_t column) const {
    std::string text = readable_text(value, table_.columns[column], style_);
    if (value.is_missing() || !value.object || value.object->shape != Object::Shape::lines)
      return {std::move(text)};
    const std::vector<std::string_view> items = split(text, '\n');
    return {items.begin(),
            items.begin() + static_cast<std::ptrdiff_t>(std::min(items.size(), height(column)))};
  }

  // Widens each column to what the row needs.
  void measure(std::span<const Value> row, std::vector<std::size_t>& wanted) const {
    for (std::size_t i = 0; i < row.size(); ++i) {
      if (wanted[i] == kMaxTextSize) continue;
      Lines items = items_of(row[i], i);
      // The JDK measures only the first frame of a stack.
      if (!view_.is_custom && table_.columns[i].function != Function::values) items.resize(1);
      for (const std::string& item : items)
        wanted[i] = std::clamp(print::width_of(item), wanted[i], kMaxTextSize);
    }
  }

  std::size_t width_to_fill(std::size_t wanted) const {
    if (options_.width != 0) return options_.width;
    constexpr std::size_t kNarrow = 40;
    constexpr std::size_t kWide = 120;
    std::size_t width = wanted;
    if (!view_.is_custom)
      width = wanted < kNarrow && widths_.size() < 3 ? kNarrow : std::max(wanted, kUsualWidth);
    // The space after the last column is not printed, so it needs no room on the terminal.
    if (options_.max_width != 0) return std::min(width, options_.max_width + 1);
    return view_.is_custom ? width : std::min(width, kWide);
  }

  // The columns grow by one character in each round, until they fit or the width is used up. The
  // JDK completes its last round, so its tables can be a little wider than asked, and it cuts
  // numbers as it cuts text. On a terminal and in a user's table we do neither.
  void choose_widths() {
    constexpr std::size_t kLeast = 2;
    std::vector<std::size_t> for_values(widths_.size());
    for (std::size_t row = 0; row < table_.rows(); ++row) measure(table_.row(row), for_values);
    std::vector<std::size_t> wanted = for_values;
    measure(headings_, wanted);
    measure(formulas_, wanted);
    std::ranges::fill(widths_, kLeast);
    std::size_t all_wanted = 0;
    for (const std::size_t each : wanted)
      all_wanted += std::max(each, view_.is_custom ? kLeast : 0) + 1;
    const std::size_t goal = width_to_fill(all_wanted);
    const bool exactly = view_.is_custom || (options_.width == 0 && options_.max_width != 0);
    const auto grow = [&](const std::function<bool(std::size_t)>& may_grow) {
      for (std::size_t used = used_width(), before = 0; used < goal && used != before;) {
        before = used;
        for (std::size_t i = 0; i < widths_.size() && (!exactly || used != goal); ++i) {
          if (!may_grow(i)) continue;
          ++widths_[i];
          ++used;
        }
      }
    };
    if (exactly)
      grow([&](std::size_t i) { return widths_[i] < for_values[i] && !table_.columns[i].is_text; });
    grow([&](std::size_t i) { return widths_[i] < wanted[i]; });
    grow([&](std::size_t i) { return table_.columns[i].is_text; });
    grow([](std::size_t /*i*/) { return true; });
  }

  Lines lines_of(const Value& value, std::size_t column) const {
    Lines items = items_of(value, column);
    const Object::Shape shape =
        value.object && !value.is_missing() ? value.object->shape : Object::Shape::text;
    const bool wraps = shape != Object::Shape::lines || items.size() == 1;
    const std::size_t room = widths_[column] * (wraps ? height(column) : 1);
    for (std::string& item : items) {
      if (print::width_of(item) <= room) continue;
      item = print::truncated(compact_text(std::move(item), shape), room,
                              options_.truncate_beginning || table_.columns[column].cut_at_start);
    }
    return wraps && height(column) > 1 ? print::wrapped(items.front(), widths_[column]) : items;
  }

  void write_row(std::span<const Value> row, base::Buffer& out) const {
    std::vector<Lines> cells;
    std::size_t height = 1;
    for (std::size_t i = 0; i < row.size(); ++i)
      height = std::max(height, cells.emplace_back(lines_of(row[i], i)).size());
    for (std::size_t line = 0; line < height; ++line) {
      for (std::size_t i = 0; i < cells.size(); ++i) {
        const std::string_view text =
            line < cells[i].size() ? std::string_view(cells[i][line]) : "";
        const std::size_t spare = widths_[i] - std::min(widths_[i], print::width_of(text));
        const bool left = table_.columns[i].aligns_left;
        out.fill(left ? 0 : spare, ' ');
        out.append(text);
        out.fill(left ? spare + 1 : 1, ' ');
      }
      end_line(out);
    }
  }

  const View& view_;
  const Table& table_;
  const ViewOptions& options_;
  TextStyle style_;
  std::vector<std::size_t> widths_;
  std::vector<Value> headings_;
  std::vector<Value> formulas_;
};

void write_form(const View& view, const Table& table, const ViewOptions& options,
                base::Buffer& out) {
  constexpr std::size_t kLeastRoom = 8;
  std::size_t width =
      options.max_width != 0 ? std::min(options.max_width, kUsualWidth) : kUsualWidth;
  if (options.width != 0) width = options.width;
  out.append(fmt::format("\n{}\n{}\n", view.title, std::string(view.title.size(), '-')));
  for (std::size_t i = 0; i < table.cells.size(); ++i) {
    const std::string heading = one_line(table.columns[i].label) + ": ";
    const std::size_t indent = print::width_of(heading);
    out.append('\n');
    out.append(heading);
    const Lines lines = print::wrapped(readable_text(table.cells[i], table.columns[i]),
                                       std::max(width - std::min(width, indent + 1), kLeastRoom));
    for (const std::string& line : lines) {
      out.fill(&line == lines.data() ? 0 : std::min(indent, kUsualWidth), ' ');
      out.append(line);
      end_line(out);
    }
  }
}

}  // namespace

void write_text(const View& view, const Table& table, const ViewOptions& options, Page& page) {
  if (table.events == 0)
    page.out().append(fmt::format("\nNo events found for '{}'.\n", one_line(view.title)));
  else if (view.is_form)
    write_form(view, table, options, page.out());
  else
    TextTable(view, table, options).write(page);
  if (!options.verbose) return;
  page.out().append('\n');
  const std::string explanation = explain(view, table.columns);
  for (const std::string_view line : split(explanation, '\n'))
    page.out().append(one_line(std::string(line)) + '\n');
}

void write_name_columns(const std::vector<std::string>& names, std::size_t columns,
                        base::Buffer& out) {
  const std::size_t rows = (names.size() + columns - 1) / columns;
  std::vector<std::size_t> widths(columns);
  for (std::size_t i = 0; i < names.size(); ++i)
    widths[i / rows] =
        std::clamp(print::width_of(one_line(names[i])), widths[i / rows], kUsualWidth);
  for (std::size_t row = 0; row < rows; ++row) {
    for (std::size_t i = row; i < names.size(); i += rows) {
      const std::string name = one_line(names[i]);
      out.append(' ');
      out.append(name);
      out.fill(widths[i / rows] - std::min(widths[i / rows], print::width_of(name)), ' ');
    }
    end_line(out);
  }
}

}  // namespace jfr::detail::query

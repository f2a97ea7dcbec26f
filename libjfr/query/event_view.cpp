#include "query/event_view.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>
#include <utility>

#include "base/quantities.hpp"
#include "base/suggestions.hpp"
#include "query/value_namer.hpp"
#include "read/node.hpp"

namespace jfr::detail::query {
namespace {

constexpr std::size_t kMaxColumns = 1000;

// Whether one cell shows the field's value, as it does for a number, a thread or a class.
bool fits_one_cell(const model::Slot& slot) {
  if (slot.array || slot.type == nullptr || slot.type->slots.empty() ||
      read::is_wrapper(*slot.type))
    return true;
  const model::Role role = slot.type->role;
  return role == model::Role::thread || role == model::Role::java_class ||
         role == model::Role::class_loader || role == model::Role::method ||
         role == model::Role::stack_trace || role == model::Role::thread_group;
}

std::string field_label(const model::Layout& type, std::size_t position) {
  const Field& field = type.declared.fields[position];
  return field.name == "gcId" ? "GC ID" : label_of(field.annotations, field.name);
}

// A leading dot selects the event's own field where its name could mean `source`, `topFrame`,
// `appFrame` or an internal field.
Column own_field(const std::string& path, std::string label) {
  const bool is_taken = path.starts_with("source") || path.starts_with("topFrame") ||
                        path.starts_with("appFrame") || path.starts_with('@');
  return {.name = path, .label = std::move(label), .field = is_taken ? '.' + path : path};
}

Status add_keys(const ViewOptions& options, Query& query) {
  if (!options.every.empty()) {
    query.every = base::parse_duration(options.every).value_or(0);
    if (query.every == 0)
      return wrong_usage(fmt::format("\"{}\" is not an interval such as 1s or 5m", options.every));
    query.keys.emplace_back(model::kStartTime);
    query.columns.push_back({.name = query.keys.back(), .field = query.keys.back()});
    query.order.push_back({0});
  }
  for (const std::string& text : options.by) {
    Result<Column> key = parse_column(text);
    if (!key) return key.error();
    // An event may have a field with the name "count".
    if (key->name == "count") key = Column{.name = "count", .field = "count"};
    if (key->function != Function::none)
      return wrong_usage(fmt::format("cannot group by \"{}\", which is not a field", text));
    if (std::ranges::count(query.keys, key->field) > 0) continue;
    query.keys.push_back(key->field);
    query.columns.push_back(*std::move(key));
  }
  return {};
}

Status check_plain_fields(const Query& query) {
  for (const Column& column : query.columns) {
    if (!query.has_groups() || column.function != Function::none ||
        std::ranges::count(query.keys, column.field) > 0)
      continue;
    return wrong_usage(fmt::format(
        "a group of events has no single {0}; group by it, or ask for a function such as max({0})",
        column.field));
  }
  return {};
}

// The position of the column that `text` names. In a user's table it adds a hidden one if need be.
Result<std::size_t> sort_column(std::string_view text, View& view) {
  std::vector<Column>& columns = view.query.columns;
  for (const bool exactly : {true, false}) {
    const auto same = [&](const std::string& name) {
      return exactly ? name == text : base::lower_case(name) == base::lower_case(text);
    };
    const auto found = std::ranges::find_if(columns, [&](const Column& column) {
      return same(column.name) || same(column.label) || same(formula_of(column));
    });
    if (found != columns.end()) return static_cast<std::size_t>(found - columns.begin());
  }
  if (!view.is_custom) {
    std::vector<std::string> names;
    names.reserve(columns.size());
    for (const Column& column : columns) names.push_back(column.name);
    return wrong_usage(
        fmt::format("{} has no column \"{}\"{}", view.name, text, base::did_you_mean(text, names)));
  }
  Result<Column> added = parse_column(text);
  if (!added) return added.error();
  if (added->function != Function::none && !view.query.has_groups())
    return wrong_usage(fmt::format("cannot sort single events by \"{}\"; group them first", text));
  added->hidden = true;
  columns.push_back(*std::move(added));
  if (const Status checked = check_plain_fields(view.query); !checked) return checked.error();
  return columns.size() - 1;
}

}  // namespace

Result<View> list_events(const model::Layout& type, ViewFormat format) {
  View view{.name = type.name(),
            .title = label_of(type.declared.annotations, type.name()),
            .query = {.sources = {{.events = type.name(), .exact = true}}}};
  std::vector<Column>& columns = view.query.columns;
  const bool has_duration = type.position_of(model::kDuration) < type.slots.size();
  std::set<const model::Layout*> expanded;
  for (std::size_t i = 0; i < type.slots.size() && columns.size() <= kMaxColumns; ++i) {
    const model::Slot& slot = type.slots[i];
    const std::string name(slot.name);
    const std::string label =
        name == model::kStartTime && !has_duration ? "Time" : field_label(type, i);
    if (format == ViewFormat::json || fits_one_cell(slot)) {
      columns.push_back(own_field(name, label));
      continue;
    }
    // Of several structures of one type, the JDK's table has only the first.
    if (format == ViewFormat::table && !expanded.insert(slot.type).second) continue;
    for (std::size_t j = 0; j < slot.type->slots.size(); ++j) {
      const model::Slot& inner = slot.type->slots[j];
      if (format == ViewFormat::csv || fits_one_cell(inner))
        columns.push_back(own_field(fmt::format("{}.{}", name, inner.name),
                                    fmt::format("{} : {}", label, field_label(*slot.type, j))));
    }
  }
  if (columns.size() > kMaxColumns) {
    return Error{
        ErrorCode::limit,
        fmt::format(
            "{} has more fields than the {} columns that a table may have; choose some with --show",
            type.name(), kMaxColumns)};
  }
  if (columns.empty()) columns.push_back({.name = "type", .field = std::string(kTypeField)});
  view.query.order.push_back({0, SortKey::Direction::ascending});
  return view;
}

bool asks_for_columns(const ViewOptions& options) {
  return !options.by.empty() || !options.every.empty() || !options.show.empty();
}

Result<View> custom_view(const ViewOptions& options) {
  View view{.name = options.name,
            .title = options.name,
            .query = {.sources = {{options.name}}},
            .is_custom = true};
  Query& query = view.query;
  if (options.by.size() + options.show.size() > kMaxColumns)
    return wrong_usage(fmt::format("a table may have at most {} columns", kMaxColumns));
  if (const Status added = add_keys(options, query); !added) return added.error();
  const std::size_t keys = query.columns.size();
  for (const std::string& text :
       options.show.empty() ? std::vector<std::string>{"count"} : options.show) {
    Result<Column> column = parse_column(text);
    if (!column) return column.error();
    const auto same = std::ranges::find(query.columns, column->name, &Column::name);
    if (same != query.columns.end() && same->function != column->function)
      return wrong_usage("two columns would have the name count; write the field as .count");
    if (same == query.columns.end()) query.columns.push_back(*std::move(column));
  }
  if (const Status checked = check_plain_fields(query); !checked) return checked.error();
  if (keys > 0 && keys < query.columns.size()) query.order.push_back({keys});
  if (!query.has_groups()) {
    query.order.push_back({query.columns.size()});
    query.columns.push_back({.name = "", .field = std::string(model::kStartTime), .hidden = true});
  }
  return view;
}

Status choose_rows(const ViewOptions& options, View& view) {
  if (options.rows) view.query.max_rows = *options.rows;
  if (options.sort.empty()) return {};
  std::string_view text = base::trimmed(options.sort);
  SortKey key;
  if (text.ends_with(":asc") || text.ends_with(":desc")) {
    key.direction =
        text.ends_with(":asc") ? SortKey::Direction::ascending : SortKey::Direction::descending;
    text = text.substr(0, text.rfind(':'));
  }
  const Result<std::size_t> column = sort_column(text, view);
  if (!column) return column.error();
  key.column = *column;
  view.query.order.insert(view.query.order.begin(), key);
  return {};
}

}  // namespace jfr::detail::query

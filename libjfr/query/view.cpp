#include "query/view.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <utility>

#include "query/lists.hpp"

namespace jfr::detail::query {
namespace {

// Removes the separator and what follows it from `text`, and returns what followed.
std::string take_after(std::string_view& text, std::string_view separator) {
  const std::size_t at = text.find(separator);
  if (at == std::string_view::npos) return "";
  std::string rest(text.substr(at + separator.size()));
  text = text.substr(0, at);
  return rest;
}

Source parse_source(std::string_view text, const std::vector<Source>& earlier) {
  Source source;
  source.completes = text.starts_with('+');
  if (source.completes) text.remove_prefix(1);
  source.wanted = take_after(text, " is ");
  source.tested = take_after(text, " if ");
  source.asked_as = take_after(text, " as ");
  source.given_as = take_after(text, " with ");
  if (!source.asked_as.empty()) source.stands_in_for = earlier.front().events;
  if (const std::size_t equals = text.find('='); equals != std::string_view::npos) {
    source.alias = text.substr(0, equals);
    text.remove_prefix(equals + 1);
  }
  const bool is_whole = text == "*" || text.find('.') != std::string_view::npos;
  source.events = fmt::format("{}{}", is_whole ? "" : "jdk.", text);
  return source;
}

void add_column(std::string_view text, View& view) {
  Query& query = view.query;
  const std::vector<std::string_view> parts = split(text, '|');
  std::string_view heading = parts.front();
  std::string value = take_after(heading, " = ");
  if (value.empty()) value = std::exchange(heading, "");
  // The tests make every view, so a definition that does not parse cannot be released.
  Column column = *parse_column(value, true);
  column.name = column.label = heading;
  const bool is_key = column.sources.empty() && std::ranges::count(query.keys, column.field) > 0;
  if (column.function == Function::none && !is_key && !query.keys.empty())
    column.function = Function::known;

  const auto has = [&](std::string_view trait) { return std::ranges::count(parts, trait) > 0; };
  column.share = has("share");
  column.hidden = has("hidden");
  column.cut_at_start = has("cut start");
  column.in_milliseconds = has("ms");
  for (std::string_view trait : std::span(parts).subspan(1)) {
    if (trait.starts_with("lines ")) column.lines = std::stoul(take_after(trait, " "));
    if (trait.starts_with("else")) column.if_missing = take_after(trait, " ");
  }
  if (has("up") || has("down"))
    query.order.push_back({query.columns.size(), has("up") ? SortKey::Direction::ascending
                                                           : SortKey::Direction::descending});
  if (!has("new")) view.essential.push_back(column);
  query.columns.push_back(std::move(column));
}

std::string source_text(const Source& source) {
  if (!source.stands_in_for.empty())
    return fmt::format("{} if there is no type {}", source.events, source.stands_in_for);
  return fmt::format(
      "{}{}{}", source.events,
      source.tested.empty() ? "" : fmt::format(" if {} is \"{}\"", source.tested, source.wanted),
      source.alias.empty() ? "" : fmt::format(" (\"{}\")", source.alias));
}

}  // namespace

View make_view(const ViewDefinition& definition) {
  View view{.name = std::string(definition.name),
            .title = std::string(definition.title),
            .query = {},
            .needs = std::string(definition.needs)};
  Query& query = view.query;
  for (const std::string_view source : split(definition.events, ','))
    query.sources.push_back(parse_source(source, query.sources));
  for (const std::string_view key : split(definition.keys, ',')) query.keys.emplace_back(key);
  for (const std::string_view column : split(definition.columns, ';')) add_column(column, view);
  for (std::string_view trait : split(definition.traits, ',')) {
    view.is_form |= trait == "form";
    query.latest_only |= trait == "latest";
    query.per_run |= trait == "per run";
    if (trait.starts_with("top ")) query.max_rows = std::stoul(take_after(trait, " "));
  }
  return view;
}

std::string formula_of(const Column& column) {
  std::string field = column.sources.empty()
                          ? column.field
                          : fmt::format("{}:{}", fmt::join(column.sources, "+"), column.field);
  if (column.function == Function::none) return field;
  std::string function(name_of(column.function));
  if (column.function == Function::percentile || column.function == Function::interpolated)
    function += fmt::format("{}", column.rank / 1e4);
  return field.empty() ? function : fmt::format("{}({})", function, field);
}

std::string explain(const View& view, std::span<const Column> columns) {
  const Query& query = view.query;
  std::vector<std::string> items;
  items.reserve(query.sources.size());
  for (const Source& source : query.sources) items.push_back(source_text(source));
  std::string text = fmt::format("Events: {}\n", fmt::join(items, ", "));
  items = query.keys;
  if (query.per_run) items.emplace_back("the producer's run");
  if (!items.empty()) text += fmt::format("Grouped by: {}\n", fmt::join(items, ", "));
  if (query.latest_only) text += "Only the groups of the latest events are shown.\n";
  for (const Column& column : columns)
    text += fmt::format("Column {}: {}{}\n", column.label, column.share ? "the share of " : "",
                        formula_of(column));
  for (const SortKey& key : query.order) {
    constexpr auto kDirections = std::to_array({", ascending", ", descending", ""});
    text += fmt::format("Sorted by: {}{}\n", formula_of(query.columns[key.column]),
                        kDirections.at(static_cast<std::size_t>(key.direction)));
  }
  if (query.max_rows != SIZE_MAX) text += fmt::format("Rows: at most {}\n", query.max_rows);
  return text;
}

}  // namespace jfr::detail::query

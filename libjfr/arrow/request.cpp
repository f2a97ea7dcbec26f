#include "arrow/request.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>
#include <utility>

#include "base/ordering.hpp"
#include "base/suggestions.hpp"

namespace jfr::detail::arrow {
namespace {

// The union of the columns of all declarations, without their shapes.
Result<std::vector<Column>> all_columns(const SurveyedType& type) {
  std::vector<std::string> fields;
  std::set<std::string> known;
  for (const Declaration& declaration : type.declarations) {
    for (std::string& field : fields_of(*declaration.type)) {
      if (known.insert(field).second) fields.push_back(std::move(field));
    }
    if (fields.size() > kMaxColumns)
      return Error{ErrorCode::limit,
                   fmt::format("{} has more than {} columns", type.name, kMaxColumns)};
  }
  base::move_to_front(fields, [](const std::string& each) { return each[0] == '.'; });
  return name_columns(fields);
}

// Gives nothing if no declaration has the field. One without events cannot cause a clash.
Result<std::optional<Shape>> shape_in_all(const SurveyedType& type, const Column& column) {
  std::optional<Shape> common;
  const Declaration* first = nullptr;
  for (const Declaration& declaration : type.declarations) {
    if (common && !declaration.has_events) break;
    const std::optional<Shape> shape = shape_of(*declaration.type, column.field);
    if (!shape) continue;
    if (!common) first = &declaration;
    const std::optional<Shape> merged = common ? common_shape(*common, *shape) : shape;
    if (common && !merged) {
      return Error{ErrorCode::unsupported,
                   fmt::format("the field {} of {} holds {} in {}, but {} in {}; leave that column "
                               "out, or read the files separately",
                               column.field.substr(column.field.starts_with('.') ? 1 : 0),
                               type.name, describe(*common), first->first_file, describe(*shape),
                               declaration.first_file)};
    }
    common = merged;
  }
  return common;
}

// A name that is none of the usual columns may still be a field, such as "eventThread.osName".
Column column_named(const std::string& name, const std::vector<Column>& all) {
  const auto found = std::ranges::find(all, name, &Column::name);
  return found != all.end() ? *found : Column{name, name};
}

std::vector<Column> chosen_columns(const std::vector<Column>& all, const Options& options) {
  if (options.columns.empty() && options.optional_columns.empty()) return all;
  std::vector<Column> chosen;
  const auto add = [&](const Column& column) {
    if (std::ranges::count(chosen, column.name, &Column::name) == 0) chosen.push_back(column);
  };
  std::set<std::string> optional;
  for (const std::string& name : options.optional_columns) optional.insert(base::lower_case(name));
  for (const std::string& name : options.columns) add(column_named(name, all));
  for (const Column& column : all) {
    if (optional.contains(base::lower_case(column.name))) add(column);
  }
  return chosen;
}

Result<std::vector<Column>> columns_for(const SurveyedType& type, const Options& options) {
  const Result<std::vector<Column>> all = all_columns(type);
  if (!all) return all.error();
  std::vector<Column> columns = chosen_columns(*all, options);
  for (Column& column : columns) {
    const Result<std::optional<Shape>> shape = shape_in_all(type, column);
    if (!shape) return shape.error();
    if (const std::optional<Shape>& found = *shape) {
      column.shape = *found;
      continue;
    }
    std::vector<std::string> names;
    for (const Column& each : *all) names.push_back(each.name);
    return Error{ErrorCode::invalid_argument,
                 fmt::format("{} has no column \"{}\"{}", type.name, column.name,
                             base::did_you_mean(column.name, names))};
  }
  return columns;
}

}  // namespace

Result<Request> Request::make(const Survey& survey, const char* type, const char* const* options) {
  const Result<Options> parsed = Options::parse(
      options,
      {type != nullptr ? Options::Group::columns : Options::Group::types, Options::Group::filters});
  if (!parsed) return parsed.error();
  Request request{type == nullptr, "", {}, parsed->integer_timespans, parsed->filter};
  if (type == nullptr) return request;

  const Result<const SurveyedType*> found = survey.find(type);
  if (!found) return found.error();
  Result<std::vector<Column>> columns = columns_for(**found, *parsed);
  if (!columns) return columns.error();
  request.type = (*found)->name;
  request.columns = *std::move(columns);
  request.filter.events = {(*found)->name};
  return request;
}

}  // namespace jfr::detail::arrow

#include "query/catalog.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <iterator>

#include "base/suggestions.hpp"
#include "query/accumulator.hpp"
#include "query/field_reader.hpp"

namespace jfr::detail::query {
namespace {

Status check_field(const std::vector<const model::Layout*>& types, const std::string& field,
                   const Column* column) {
  bool exists = false;
  for (const model::Layout* type : types) {
    const FieldMeaning meaning(*type, field);
    exists |= meaning.exists();
    if (column == nullptr || !meaning.exists() || !is_arithmetic(column->function)) continue;
    const bool adds_instants = column->function == Function::sum && meaning.is_number() &&
                               model::is_timestamp(meaning.slot->unit);
    if (!meaning.is_number() || adds_instants) {
      return wrong_usage(
          fmt::format("{} needs an amount, and the field {} of {} is none; count, distinct, "
                      "min and max take any field",
                      column->name, field, type->name()));
    }
  }
  if (exists || types.empty()) return {};
  return wrong_usage(
      fmt::format("{} has no field {}{}", types.front()->name(), field,
                  base::did_you_mean(field, scan::fields_in_place_of(*types.front(), field))));
}

}  // namespace

void Catalog::add(const read::Chunk& chunk) {
  bytes_ = std::max(bytes_, chunk.position_of(chunk.end()));
  const std::shared_ptr<const read::Plans>& plans = chunk.shared_plans();
  // The bound keeps a file in which every chunk differs from holding all its metadata in memory.
  constexpr std::size_t kMaxLayouts = 16;
  if (plans == last_) return;
  last_ = plans;
  bool needed = false;
  for (const model::Layout& type : plans->types().layouts()) {
    if (!type.is_event()) continue;
    std::vector<const model::Layout*>& known = types_[type.name()].layouts;
    const auto same = [&](const model::Layout* other) {
      return other->declared.fields == type.declared.fields;
    };
    if (known.size() == kMaxLayouts || std::ranges::any_of(known, same)) continue;
    known.push_back(&type);
    needed = true;
  }
  if (needed) owners_.push_back(plans);
}

std::vector<const model::Layout*> Catalog::find(const std::string& pattern) const {
  std::vector<const model::Layout*> found;
  for (const auto& [name, entry] : types_) {
    if (fits(pattern, name)) found.insert(found.end(), entry.layouts.begin(), entry.layouts.end());
  }
  return found;
}

std::vector<const model::Layout*> Catalog::find(const Source& source) const {
  if (!source.exact) return find(source.events);
  const auto entry = types_.find(source.events);
  return entry != types_.end() ? entry->second.layouts : std::vector<const model::Layout*>();
}

std::vector<const model::Layout*> Catalog::find(const Query& query) const {
  std::vector<const model::Layout*> found;
  for (const Source& source : query.sources)
    std::ranges::copy(find(source), std::back_inserter(found));
  return found;
}

std::vector<std::string> Catalog::names_like(std::string_view typed) const {
  std::vector<std::string> names;
  names.reserve(types_.size());
  for (const auto& [name, entry] : types_)
    names.emplace_back(typed.find('.') == std::string_view::npos ? model::simple_name(name) : name);
  return names;
}

void Catalog::describe(const Query& query, Column& column) const {
  if (column.function == Function::count || column.function == Function::distinct) return;
  bool found = false;
  for (const Source& source : query.sources) {
    for (const model::Layout* type : find(source)) {
      const FieldMeaning meaning(*type, source.field_for(column.field));
      if (!meaning.exists()) continue;
      found = true;
      const auto declared = std::ranges::find(type->declared.fields, column.field, &Field::name);
      if (column.label.empty() && declared != type->declared.fields.end())
        column.name = column.label = label_of(declared->annotations, column.field);
      const bool is_boolean =
          meaning.is_stored() && meaning.field.kind() == scan::ValueKind::boolean;
      const model::Unit unit = meaning.field.unit();
      column.is_text |= !meaning.is_number() && !is_boolean;
      column.aligns_left |= column.is_text || unit == model::Unit::address ||
                            (model::is_timestamp(unit) && column.function != Function::change);
    }
  }
  column.aligns_left |= !found;
  if (column.label.empty()) column.name = column.label = column.field;
}

Status Catalog::check_fields(const Query& query) const {
  const std::vector<const model::Layout*> types = find(query);
  for (const std::string& key : query.keys) {
    if (Status checked = check_field(types, key, nullptr); !checked) return checked;
  }
  for (const Column& column : query.columns) {
    if (column.field.empty()) continue;
    if (Status checked = check_field(types, column.field, &column); !checked) return checked;
  }
  return {};
}

}  // namespace jfr::detail::query

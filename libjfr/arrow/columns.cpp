#include "arrow/columns.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <set>

#include "format/strings.hpp"
#include "read/node.hpp"
#include "scan/event_field.hpp"

namespace jfr::detail::arrow {
namespace {

using model::Kind;
using model::Role;

// A structure that lies deeper than this is one column of JSON.
constexpr std::size_t kMaxFlattenedDepth = 4;

// The type of a field's values, or of its elements, past any simple types. It is null if only JSON
// can show them.
const model::Layout* value_type(const model::Slot& slot) {
  const model::Layout* type = slot.type;
  for (int step = 0; step < read::kMaxIndirections; ++step) {
    if (type == nullptr || !type->defect.empty()) break;
    if (!read::is_wrapper(*type)) return type;
    if (type->slots[0].array) break;
    type = type->slots[0].type;
  }
  return nullptr;
}

std::uint8_t size_of(Kind kind) {
  if (kind == Kind::int8) return 1;
  if (kind == Kind::int16) return 2;
  return kind == Kind::int32 || kind == Kind::float32 ? 4 : 8;
}

Shape element_shape(const model::Slot& slot) {
  const model::Layout* const type = value_type(slot);
  if (type == nullptr) return {Form::json};
  const Kind kind = type->kind;
  if (kind == Kind::boolean) return {Form::boolean};
  if (kind == Kind::string || kind == Kind::character) return {Form::text};
  if (kind == Kind::structure) {
    if (type->role == Role::stack_trace) return {slot.array ? Form::json : Form::stack};
    const bool named =
        type->role == Role::thread || type->role == Role::java_class || type->role == Role::method;
    return {named ? Form::name : Form::json};
  }
  if (!model::is_integer(kind)) return {Form::floating, size_of(kind), false, false, slot.unit};
  if (model::is_timestamp(slot.unit)) return {Form::timestamp};
  if (model::is_timespan(slot.unit)) return {Form::timespan};
  return {Form::integer, size_of(kind), slot.is_unsigned, false, slot.unit};
}

std::span<const std::string_view> fields_beside_name(Role role) {
  static constexpr auto kOfThread = std::to_array<std::string_view>({"javaThreadId", "osThreadId"});
  static constexpr auto kOfMethod = std::to_array<std::string_view>({"descriptor"});
  if (role == Role::thread) return kOfThread;
  if (role == Role::method) return kOfMethod;
  return {};
}

// `open` has the structures that the path leads through, so that a type which contains itself ends.
void add_fields(const model::Layout& parent, const std::string& parent_path,
                std::vector<const model::Layout*>& open, std::vector<std::string>& fields) {
  open.push_back(&parent);
  for (const model::Slot& slot : parent.slots) {
    if (fields.size() > kMaxColumns) break;
    const std::string path = parent_path + '.' + std::string(slot.name);
    const model::Layout* const type = slot.array ? nullptr : value_type(slot);
    if (type != nullptr && !type->slots.empty() && element_shape(slot).form == Form::json &&
        open.size() <= kMaxFlattenedDepth && std::ranges::count(open, type) == 0) {
      add_fields(*type, path, open, fields);
      continue;
    }
    fields.push_back(path);
    if (type == nullptr) continue;
    for (const std::string_view beside : fields_beside_name(type->role)) {
      if (type->position_of(beside) < type->slots.size())
        fields.push_back(path + '.' + std::string(beside));
    }
  }
  open.pop_back();
}

Field column_field(const Column& column, bool integer_timespans) {
  const Shape& shape = column.shape;
  Field field{column.name, kTextFormat};
  if (shape.form == Form::boolean) field.format = kBooleanFormat;
  if (shape.form == Form::floating) field.format = shape.size == 4 ? "f" : "g";
  if (shape.form == Form::timestamp) field.format = "tsn:UTC";
  if (shape.form == Form::timespan) field.format = integer_timespans ? kInt64Format : "tDn";
  if (shape.form == Form::stack) field.format = kInt64Format;
  if (shape.form == Form::integer) {
    const std::string_view by_size = shape.is_unsigned ? "CSIL" : "csil";
    field.format = by_size.substr(static_cast<std::size_t>(std::countr_zero(shape.size)), 1);
  }
  if (shape.form == Form::name) field = {column.name, kInt32Format, true};
  if (!shape.is_list) return field;
  field.name = "item";
  return {column.name, kListFormat, false, {field}};
}

}  // namespace

std::vector<std::string> fields_of(const model::Layout& type) {
  std::vector<std::string> fields;
  std::vector<const model::Layout*> open;
  if (type.defect.empty()) add_fields(type, "", open, fields);
  if (type.position_of(model::kStackTrace) < type.slots.size())
    fields.insert(fields.end(), {"topFrame", "appFrame"});
  fields.emplace_back("source");
  return fields;
}

// A field gets its plain name if that is free. The fields that every event has choose first, and
// then those at the event's top level. Any other keeps its path, which no plain name can equal.
std::vector<Column> name_columns(std::span<const std::string> fields) {
  std::vector<Column> columns(fields.size());
  std::set<std::string> taken = {"source", "topFrame", "appFrame"};
  std::string scratch;
  for (const bool nested : {false, true}) {
    for (std::size_t i = 0; i < fields.size(); ++i) {
      const std::string& field = fields[i];
      if ((field.find('.', 1) != std::string::npos) != nested) continue;
      const std::string path(
          format::without_surrogates(field, format::kReplacementCharacter, scratch));
      std::string plain = path.substr(1);
      std::ranges::replace(plain, '.', '_');
      columns[i] = {path.starts_with('.') && taken.insert(plain).second ? plain : path, field};
    }
  }
  return columns;
}

std::optional<Shape> shape_of(const model::Layout& type, std::string_view field) {
  const scan::EventField compiled(type, field);
  if (!compiled.exists()) return std::nullopt;
  if (compiled.origin() != scan::EventField::Origin::path) return Shape{Form::name};
  const scan::FieldPath path(type, compiled.path());
  Shape shape = element_shape(path.last());
  shape.is_list = path.last().array && shape.form != Form::json;
  if (shape.form == Form::text || shape.form == Form::name) {
    const bool shared = shape.form == Form::name || type.slots[path.first()].pooled;
    shape.form = shared && !shape.is_list ? Form::name : Form::text;
  }
  return shape;
}

std::optional<Shape> common_shape(const Shape& a, const Shape& b) {
  const auto is_text = [](Form form) { return form == Form::text || form == Form::name; };
  const bool units_differ =
      a.unit != b.unit && a.unit != model::Unit::none && b.unit != model::Unit::none;
  if (a.is_list != b.is_list || units_differ) return std::nullopt;
  if (a.form != b.form) {
    if (is_text(a.form) && is_text(b.form)) return Shape{Form::text};
    return std::nullopt;
  }
  // A signed integer holds an unsigned one of half its size. For the largest, each value is
  // checked.
  const bool is_unsigned = a.is_unsigned && b.is_unsigned;
  const auto needed = [&](const Shape& each) {
    return std::min(each.is_unsigned == is_unsigned ? each.size : 2 * each.size, 8);
  };
  return Shape{a.form, static_cast<std::uint8_t>(std::max(needed(a), needed(b))), is_unsigned,
               a.is_list, std::max(a.unit, b.unit)};
}

std::string describe(const Shape& shape) {
  constexpr auto kForms =
      std::to_array<const char*>({"booleans", "integers", "floating-point numbers", "timestamps",
                                  "timespans", "stacks", "texts", "texts", "structures"});
  std::string text = shape.is_list ? "lists of " : "";
  text += kForms.at(static_cast<std::size_t>(shape.form));
  if (shape.unit == model::Unit::bytes) text += " in bytes";
  if (shape.unit == model::Unit::bits) text += " in bits";
  if (shape.unit == model::Unit::percentage) text += " that are shares";
  if (shape.unit == model::Unit::address) text += " that are addresses";
  return text;
}

Field table_field(std::span<const Column> columns, bool integer_timespans) {
  Field table{"", kStructFormat};
  for (const Column& column : columns)
    table.children.push_back(column_field(column, integer_timespans));
  return table;
}

}  // namespace jfr::detail::arrow

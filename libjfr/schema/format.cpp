// Prints a schema as JSON.
#include <nlohmann/json.hpp>

#include <string>
#include <utility>
#include <vector>

#include <jfr/schema.hpp>

#include "schema/vocabulary.hpp"

namespace jfr {
namespace {

namespace model = detail::model;
using namespace detail::schema;
using OrderedJson = nlohmann::ordered_json;

// Adds the schema language's own key for an annotation. It returns false if no key means exactly
// the same.
bool add_shorthand(OrderedJson& object, const Annotation& annotation) {
  const auto add = [&](std::string_view key, OrderedJson value) {
    return object.emplace(std::string(key), std::move(value)).second;
  };
  if (const model::UnitName* unit = model::find_unit(annotation)) {
    return annotation == model::annotation_for(unit->unit) && add("unit", unit->in_schema);
  }
  const auto values = model::values_of(&annotation);
  for (const auto& [key, type, form] : kShorthands) {
    if (annotation.type != type) continue;
    if (form == Shorthand::Form::flag) return annotation.elements.empty() && add(key, true);
    if (annotation.elements.size() != 1 || values.empty()) return false;
    if (form == Shorthand::Form::list) return add(key, annotation.elements[0].values);
    return values.size() == 1 && add(key, values[0]);
  }
  return false;
}

void add_annotations(OrderedJson& object, const std::vector<Annotation>& annotations) {
  OrderedJson others = OrderedJson::array();
  for (const Annotation& annotation : annotations) {
    if (add_shorthand(object, annotation)) continue;
    OrderedJson& other = others.emplace_back(OrderedJson{{"type", annotation.type}});
    for (const auto& [name, values] : annotation.elements) {
      other["values"][name] = values.size() == 1 ? OrderedJson(values[0]) : OrderedJson(values);
    }
  }
  if (!others.empty()) object["annotations"] = others;
}

OrderedJson format_type(const Type& type) {
  OrderedJson object = {{"name", type.name},
                        {"kind", kKindNames.at(static_cast<std::size_t>(type.kind))}};
  if (type.simple) object["simple"] = true;
  add_annotations(object, type.annotations);
  for (const Field& field : type.fields) {
    OrderedJson item = {{"name", field.name}, {"type", field.type}};
    if (field.array) item["array"] = true;
    if (field.pooled) item["pooled"] = true;
    add_annotations(item, field.annotations);
    object["fields"].push_back(item);
  }
  for (const Setting& setting : type.settings) {
    OrderedJson item = {
        {"name", setting.name}, {"type", setting.type}, {"default", setting.default_value}};
    add_annotations(item, setting.annotations);
    object["settings"].push_back(item);
  }
  return object;
}

}  // namespace

std::string format_schema(const Schema& schema) {
  OrderedJson document = {{"version", kSchemaVersion}, {"types", OrderedJson::array()}};
  for (const Type& type : schema) document["types"].push_back(format_type(type));
  return document.dump(2, ' ', false, OrderedJson::error_handler_t::replace) + "\n";
}

}  // namespace jfr

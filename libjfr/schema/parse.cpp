// Parses a schema from JSON.
#include <nlohmann/json.hpp>

#include <algorithm>
#include <set>
#include <stdexcept>
#include <string>
#include <vector>

#include <jfr/schema.hpp>

#include "base/text.hpp"
#include "schema/json_errors.hpp"
#include "schema/vocabulary.hpp"

namespace jfr {
namespace {

namespace model = detail::model;
using namespace detail::schema;
using Json = nlohmann::json;

constexpr int kMaxDepth = 16;

// parse_schema() catches this and turns it into an Error.
struct SchemaError : std::runtime_error {
  SchemaError(const std::string& place, const std::string& cause)
      : runtime_error(place + ": " + cause) {}
};

// A JSON object, with the name by which error messages refer to it.
class Object {
 public:
  Object(const Json& json, std::string place) : json_(json), place_(std::move(place)) {
    if (!json.is_object()) fail("expected an object");
  }

  [[noreturn]] void fail(const std::string& cause) const { throw SchemaError(place_, cause); }

  // Reads the object's name. Later messages refer to the object by `prefix` and that name.
  std::string take_name(const std::string& prefix) {
    std::string name = text("name");
    place_ = prefix + name;
    return name;
  }

  const Json* find(std::string_view key) {
    known_.push_back(key);
    const auto found = json_.find(key);
    return found == json_.end() ? nullptr : &*found;
  }

  std::string text(std::string_view key) {
    const Json* value = find(key);
    if (value == nullptr || !value->is_string()) fail(quoted(key) + " must be given, as a string");
    return value->get<std::string>();
  }

  bool flag(std::string_view key) {
    const Json* value = find(key);
    if (value != nullptr && !value->is_boolean()) fail(quoted(key) + " must be true or false");
    return value != nullptr && value->get<bool>();
  }

  template <class Visit>
  void each(std::string_view key, Visit visit) {
    const Json* list = find(key);
    if (list == nullptr) return;
    if (!list->is_array()) fail(quoted(key) + " must be an array");
    for (std::size_t i = 0; i < list->size(); ++i) {
      Object item((*list)[i], place_ + ": " + std::string(key) + "[" + std::to_string(i) + "]");
      visit(item);
      item.refuse_other_keys();
    }
  }

  // The position in `names` of the key's value, whatever its letter case.
  std::size_t choice(std::string_view key, const Json& value,
                     const std::vector<std::string_view>& names) const {
    const std::string given =
        value.is_string() ? detail::base::lower_case(value.get<std::string>()) : std::string();
    const auto found = std::ranges::find(names, given);
    if (found == names.end())
      fail(quoted(key) + " is " + value.dump() + ", not one of " + joined(names));
    return static_cast<std::size_t>(found - names.begin());
  }

  // The format keeps every annotation value as text.
  std::string scalar(std::string_view key, const Json& value) const {
    if (value.is_structured() || value.is_null())
      fail(quoted(key) + " must be a string, number or boolean");
    return value.is_string() ? value.get<std::string>() : value.dump();
  }

  std::vector<std::string> scalars(std::string_view key, const Json& value) const {
    if (!value.is_array()) return {scalar(key, value)};
    std::vector<std::string> values;
    for (const Json& each : value) values.push_back(scalar(key, each));
    return values;
  }

  void refuse_other_keys() const {
    for (const auto& item : json_.items()) {
      if (std::ranges::count(known_, item.key()) == 0) {
        fail("unknown key " + quoted(item.key()) + "; the keys are " + joined(known_));
      }
    }
  }

 private:
  static std::string quoted(std::string_view key) { return '"' + std::string(key) + '"'; }
  static std::string joined(const std::vector<std::string_view>& names) {
    std::string list;
    for (const std::string_view name : names) list.append(list.empty() ? "" : ", ").append(name);
    return list;
  }

  const Json& json_;
  std::string place_;
  std::vector<std::string_view> known_;
};

Annotation parse_annotation(Object& object) {
  Annotation annotation{object.text("type")};
  if (const Json* values = object.find("values")) {
    if (!values->is_object()) object.fail("\"values\" must be an object");
    for (const auto& item : values->items()) {
      annotation.elements.push_back({item.key(), object.scalars(item.key(), item.value())});
    }
  }
  return annotation;
}

std::vector<Annotation> parse_annotations(Object& object) {
  std::vector<Annotation> annotations;
  for (const auto& [key, annotation, form] : kShorthands) {
    if (form == Shorthand::Form::flag) {
      if (object.flag(key)) annotations.push_back({std::string(annotation)});
    } else if (const Json* value = object.find(key)) {
      annotations.push_back({std::string(annotation), {{"value", object.scalars(key, *value)}}});
    }
  }
  if (const Json* unit = object.find("unit")) {
    std::vector<std::string_view> names;
    for (const model::UnitName& name : model::unit_names()) names.push_back(name.in_schema);
    annotations.push_back(
        model::annotation_for(model::unit_names()[object.choice("unit", *unit, names)].unit));
  }
  object.each("annotations", [&](Object& item) { annotations.push_back(parse_annotation(item)); });
  return annotations;
}

Field parse_field(Object& object, const std::string& owner) {
  Field field{.name = object.take_name(owner + "."),
              .type = object.text("type"),
              .array = object.flag("array"),
              .pooled = object.flag("pooled"),
              .annotations = parse_annotations(object)};
  if (field.type == "string" || field.type == "String") field.type = model::kStringType;
  return field;
}

Setting parse_setting(Object& object, const std::string& owner) {
  Setting setting{.name = object.take_name(owner + "#"), .type = object.text("type")};
  if (const Json* value = object.find("default"))
    setting.default_value = object.scalar("default", *value);
  setting.annotations = parse_annotations(object);
  return setting;
}

Type parse_type(Object& object) {
  Type type{object.take_name("")};
  if (const Json* kind = object.find("kind")) {
    type.kind =
        static_cast<TypeKind>(object.choice("kind", *kind, {kKindNames.begin(), kKindNames.end()}));
  }
  type.simple = object.flag("simple");
  type.annotations = parse_annotations(object);
  object.each("fields", [&](Object& item) { type.fields.push_back(parse_field(item, type.name)); });
  object.each("settings",
              [&](Object& item) { type.settings.push_back(parse_setting(item, type.name)); });
  return type;
}

// Finds a key that occurs twice in one object. The JSON library would silently keep the last value.
class KeyWatcher : public nlohmann::json_sax<Json> {
 public:
  explicit KeyWatcher(std::string_view text) : text_(text) {}

  bool null() override { return true; }
  bool boolean(bool /*value*/) override { return true; }
  bool number_integer(number_integer_t /*value*/) override { return true; }
  bool number_unsigned(number_unsigned_t /*value*/) override { return true; }
  bool number_float(number_float_t /*value*/, const string_t& /*text*/) override { return true; }
  bool string(string_t& /*value*/) override { return true; }
  bool binary(binary_t& /*value*/) override { return true; }
  bool start_array(std::size_t size) override { return start_object(size); }
  bool end_array() override { return end_object(); }
  bool start_object(std::size_t /*size*/) override {
    if (open_.size() == kMaxDepth) throw SchemaError("the schema", "it is nested too deeply");
    open_.emplace_back();
    return true;
  }
  bool end_object() override {
    open_.pop_back();
    return true;
  }
  bool key(string_t& key) override {
    if (open_.back().insert(key).second) return true;
    throw SchemaError("the schema", "an object has the key \"" + key + "\" twice");
  }
  bool parse_error(std::size_t position, const std::string& /*token*/,
                   const Json::exception& error) override {
    const auto line = 1 + std::ranges::count(text_.substr(0, position - 1), '\n');
    throw SchemaError("line " + std::to_string(line), json_cause(error.what()));
  }

 private:
  std::string_view text_;
  std::vector<std::set<std::string>> open_;
};

Schema parse_document(std::string_view text) {
  KeyWatcher watcher(text);
  Json::sax_parse(text, &watcher, Json::input_format_t::json, true, true);
  const Json json = Json::parse(text, nullptr, true, true);

  Object document(json, "the schema");
  document.find("$schema");
  if (const Json* version = document.find("version");
      version != nullptr && *version != kSchemaVersion) {
    if (!version->is_number()) document.fail("\"version\" must be a number, without quotes");
    document.fail("it has version " + version->dump() + ", and this release reads version " +
                  std::to_string(kSchemaVersion));
  }
  Schema schema;
  document.each("types", [&](Object& item) { schema.push_back(parse_type(item)); });
  document.refuse_other_keys();
  if (!json.contains("types")) document.fail("\"types\" must be given");
  return schema;
}

}  // namespace

Result<Schema> parse_schema(std::string_view json) {
  if (json.size() > kMaxSchemaSize)
    return Error{ErrorCode::limit, "a schema may have up to 16 MiB"};
  if (looks_like_utf16(json)) return Error{ErrorCode::invalid_schema, std::string(kUtf16Advice)};
  try {
    return parse_document(json);
  } catch (const SchemaError& mistake) {
    return Error{ErrorCode::invalid_schema, mistake.what()};
  }
}

}  // namespace jfr

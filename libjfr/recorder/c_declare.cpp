// jfr_declare and jfr_find_type. They turn the names and option strings of the C API into type
// descriptors.
#include <array>
#include <span>
#include <string>

#include "recorder/failure.hpp"
#include "recorder/recorder_state.hpp"

namespace jfr::detail::recorder {
namespace {

constexpr auto kTypeKeys =
    std::to_array<std::string_view>({"label", "description", "category", "experimental", "kind"});
constexpr auto kFieldKeys =
    std::to_array<std::string_view>({"label", "description", "unit", "unsigned", "pooled"});

Status add_marker_annotation(const config::Option& option, std::string_view mark,
                             std::vector<Annotation>& annotations) {
  const Result<bool> wanted = option.flag();
  if (!wanted) return wanted.error();
  if (*wanted) annotations.push_back({std::string(mark)});
  return {};
}

Status add_unit(const config::Option& option, std::vector<Annotation>& annotations) {
  std::string names;
  for (const model::UnitName& unit : model::unit_names()) {
    if (config::lower_case(unit.in_schema) == config::lower_case(option.value)) {
      annotations.push_back(model::annotation_for(unit.unit));
      return {};
    }
    names.append(names.empty() ? "" : ", ").append(unit.in_schema);
  }
  return option.invalid("the units are " + names);
}

bool add_label_or_description(const config::Option& option, std::vector<Annotation>& annotations) {
  if (!option.is("label") && !option.is("description")) return false;
  annotations.push_back(model::text_annotation(
      option.is("label") ? model::kLabel : model::kDescription, option.value));
  return true;
}

Status apply_option(const config::Option& option, Field& field) {
  if (add_label_or_description(option, field.annotations)) return {};
  if (option.is("unit")) return add_unit(option, field.annotations);
  if (option.is("unsigned"))
    return add_marker_annotation(option, model::kUnsigned, field.annotations);
  if (option.is("pooled")) return config::assign(option.flag(), field.pooled);
  return option.unknown(kFieldKeys);
}

Status apply_option(const config::Option& option, Type& type) {
  if (add_label_or_description(option, type.annotations)) return {};
  if (option.is("experimental"))
    return add_marker_annotation(option, "jdk.jfr.Experimental", type.annotations);
  if (option.is("category")) {
    Annotation::Element path{"value"};
    for (std::size_t start = 0, end = 0; end != std::string::npos; start = end + 1) {
      end = option.value.find('/', start);
      path.values.emplace_back(
          config::trimmed(std::string_view(option.value).substr(start, end - start)));
    }
    type.annotations.push_back({std::string(model::kCategory), {path}});
    return {};
  }
  if (!option.is("kind")) return option.unknown(kTypeKeys);
  const std::string kind = config::lower_case(option.value);
  type.kind = kind == "value" ? TypeKind::value : TypeKind::event;
  return kind == "value" || kind == "event" ? Status() : option.invalid("expected event or value");
}

template <class Target>
Status apply_options(const char* text, const std::string& place, Target& target) {
  std::vector<config::Option> options;
  Status status = config::assign(config::split_options(text == nullptr ? "" : text), options);
  for (const config::Option& option : options) {
    if (status) status = apply_option(option, target);
  }
  return status ? status : Error{ErrorCode::invalid_schema, place + ": " + status.error().message};
}

Result<Type> type_from_c(const char* name, const char* options, std::span<const jfr_field> fields) {
  Type type{.name = name, .kind = TypeKind::event};
  if (const Status applied = apply_options(options, name, type); !applied) return applied.error();
  for (const jfr_field& given : fields) {
    if (given.name == nullptr || given.type == nullptr) return null_argument();
    std::string_view element = config::trimmed(given.type);
    Field& field = type.fields.emplace_back(Field{given.name, "", element.ends_with("[]")});
    if (field.array) element = config::trimmed(element.substr(0, element.size() - 2));
    field.type = config::lower_case(element) == "string" ? model::kStringType : element;
    const Status applied = apply_options(given.options, type.name + "." + field.name, field);
    if (!applied) return applied.error();
  }
  return type;
}

Status find_event_type(const jfr_recorder& recorder, std::string_view name, jfr_type& type) {
  return config::assign(
      recorder.state->event_type([&](Journal& journal) { return journal.event_type(name); }), type);
}

}  // namespace
}  // namespace jfr::detail::recorder

using jfr::Result;
using jfr::Status;
using jfr::Type;
using jfr::TypeKind;
using namespace jfr::detail::recorder;

jfr_status jfr_declare(jfr_recorder* recorder, const char* name, const char* options,
                       const jfr_field* fields, std::size_t count, jfr_type* type) {
  return for_c([&]() -> Status {
    if (type != nullptr) *type = 0;
    if (recorder == nullptr || name == nullptr || (fields == nullptr && count > 0))
      return null_argument();
    const Result<Type> described = type_from_c(name, options, {fields, count});
    if (!described) return described.error();
    Status declared = recorder->state->with_journal(
        [&](Journal& journal) { return journal.declare({*described}); });
    if (!declared || type == nullptr || described->kind != TypeKind::event) return declared;
    return find_event_type(*recorder, name, *type);
  });
}

jfr_status jfr_find_type(jfr_recorder* recorder, const char* name, jfr_type* type) {
  return for_c([&]() -> Status {
    if (recorder == nullptr || name == nullptr || type == nullptr) return null_argument();
    *type = 0;
    return find_event_type(*recorder, name, *type);
  });
}

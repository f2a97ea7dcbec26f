// Checks a type's names, fields and annotations against what the JDK's reader accepts.
#include "model/type_rules.hpp"

#include <algorithm>
#include <array>
#include <cstdint>
#include <string>
#include <unordered_set>
#include <utility>

#include "base/text.hpp"
#include "format/strings.hpp"
#include "model/type_table.hpp"

namespace jfr::detail::model {
namespace {

// Why a rule is broken, or empty text if it holds.
using Cause = std::string;

// An approximation of Java's rule. Beyond ASCII it refuses only the Unicode blocks of symbols and
// punctuation, and everything past U+FFFF, which the JDK refuses too.
bool is_identifier_part(char32_t c) {
  constexpr auto kSigns = std::to_array<std::pair<char32_t, char32_t>>({{0x80, 0xA1},
                                                                        {0xA6, 0xA9},
                                                                        {0xAB, 0xB4},
                                                                        {0xB6, 0xB9},
                                                                        {0xBB, 0xBF},
                                                                        {0xD7, 0xD7},
                                                                        {0xF7, 0xF7},
                                                                        {0x2000, 0x206F},
                                                                        {0x2190, 0x2BFF},
                                                                        {0x3000, 0x3004},
                                                                        {0xD800, 0xF8FF},
                                                                        {0xFFE0, 0x10FFFF}});
  if (c >= 0x80)
    return std::ranges::none_of(kSigns,
                                [&](auto block) { return c >= block.first && c <= block.second; });
  return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || (c >= '0' && c <= '9') || c == '_' ||
         c == '$';
}

bool is_identifier(std::string_view name) {
  if (name.empty() || (name[0] >= '0' && name[0] <= '9')) return false;
  while (!name.empty()) {
    if (!is_identifier_part(format::take_code_point(name))) return false;
  }
  return true;
}

bool is_keyword(std::string_view word) {
  constexpr std::string_view kKeywords =
      " _ abstract assert boolean break byte case catch char class const continue default do "
      "double else enum extends false final finally float for goto if implements import "
      "instanceof int interface long native new null package private protected public return "
      "short static strictfp super switch synchronized this throw throws transient true try void "
      "volatile while ";
  return kKeywords.find(" " + std::string(word) + " ") != std::string_view::npos;
}

// The JDK parses an annotation's text by the declared type of its element.
bool fits(std::string_view text, Kind kind) {
  switch (kind) {
    case Kind::boolean:
      return text == "true" || text == "false";
    case Kind::int8:
      return base::parse_number<std::int8_t>(text).has_value();
    case Kind::int16:
      return base::parse_number<std::int16_t>(text).has_value();
    case Kind::int32:
      return base::parse_number<std::int32_t>(text).has_value();
    case Kind::int64:
      return base::parse_number<std::int64_t>(text).has_value();
    case Kind::float32:
    case Kind::float64:
      return text == "NaN" || text == "Infinity" || text == "-Infinity" ||
             (base::parse_number<double>(text) &&
              text.find_first_of("iInN") == std::string_view::npos);
    case Kind::character:
      return !text.empty() && format::is_valid_utf8(text) &&
             format::take_code_point(text) <= 0xFFFF && text.empty();
    default:
      return format::is_valid_utf8(text);
  }
}

Cause check_element(const Annotation& annotation, const Field& field) {
  const auto& elements = annotation.elements;
  const auto given = std::ranges::find(elements, field.name, &Annotation::Element::name);
  if (std::ranges::count(elements, field.name, &Annotation::Element::name) > 1) {
    return "has \"" + field.name + "\" twice";
  }
  if (!field.array && (given == elements.end() || given->values.size() != 1)) {
    return "needs one value for \"" + field.name + "\"";
  }
  if (given == elements.end()) return {};
  for (const std::string& value : given->values) {
    if (!fits(value, kind_of(field.type)))
      return "has \"" + value + "\", not a valid " + field.type;
  }
  return {};
}

Cause check_annotations(const std::vector<Annotation>& annotations, const FindType& find) {
  for (const Annotation& annotation : annotations) {
    const Cause cause = check_annotation(annotation, find);
    if (!cause.empty()) return "the annotation " + annotation.type + " " + cause;
  }
  return {};
}

Cause check_unit(const Field& field) {
  const Kind kind = kind_of(field.type);
  const Unit unit = unit_of(field.annotations);
  if ((is_timestamp(unit) || is_timespan(unit)) && (!is_integer(kind) || field.array)) {
    return "a time must be a single integer";
  }
  const bool number = is_integer(kind) || kind == Kind::float32 || kind == Kind::float64;
  return unit != Unit::none && !number ? "only a number can have a unit" : "";
}

// Other readers find an event's times by their position, and cast its thread and stack trace to the
// expected types.
Cause check_event_field(const Field& field, std::size_t position) {
  if (field.name == kStartTime || field.name == kDuration) {
    const bool start = field.name == kStartTime;
    if (position != (start ? 0 : 1)) {
      return start ? "it must be the first field" : "it must come straight after startTime";
    }
    if (field.type != "long" ||
        unit_of(field.annotations) != (start ? Unit::timestamp_ticks : Unit::ticks)) {
      return std::string("it must be a long with the unit ") +
             (start ? "timestamp-ticks" : "ticks");
    }
  } else if (field.name == kEventThread || field.name == kStackTrace) {
    const Role role = field.name == kEventThread ? Role::thread : Role::stack_trace;
    if (field.type != name_of(role) || field.array) {
      return "it must be one " + std::string(name_of(role));
    }
  }
  return {};
}

Cause check_field(const Type& owner, std::size_t position, const FindType& find) {
  const Field& field = owner.fields[position];
  // Readers accept any field name, and those that Datadog writes have dots.
  if (field.name.empty() || !format::is_valid_utf8(field.name))
    return "a field needs a name, in UTF-8";
  const Type* type = find(field.type);
  if (type == nullptr) return "its type \"" + field.type + "\" is not declared";
  if (type->kind != TypeKind::value) return field.type + " is not a value type";
  const Kind kind = kind_of(field.type);
  if (field.pooled && kind != Kind::structure) return "a primitive cannot be pooled";
  if (owner.kind == TypeKind::annotation) {
    if (kind == Kind::structure || field.pooled) return "it must be a primitive or a string";
    if (!is_java_name(field.name)) return "an element's name must be a Java name";
  }
  Cause cause = check_annotations(field.annotations, find);
  if (cause.empty()) cause = check_unit(field);
  if (cause.empty() && owner.kind == TypeKind::event) cause = check_event_field(field, position);
  return cause;
}

Cause check_setting(const Setting& setting, const FindType& find) {
  if (!is_identifier(setting.name)) return "a setting's name must be a Java identifier";
  if (!format::is_valid_utf8(setting.default_value)) return "its default is not UTF-8";
  const Type* type = find(setting.type);
  if (type == nullptr || type->kind != TypeKind::setting) {
    return "\"" + setting.type + "\" is not a declared setting type";
  }
  return check_annotations(setting.annotations, find);
}

bool wraps_for_ever(const Type& type, const FindType& find) {
  const Type* inner = &type;
  for (std::size_t depth = 0; depth < kMaxInlineDepth; ++depth) {
    if (inner == nullptr || !inner->simple || inner->fields.empty()) return false;
    inner = find(inner->fields[0].type);
  }
  return true;
}

Cause check_shape(const Type& type, const FindType& find) {
  if (kind_of(type.name) != Kind::structure) {
    return type == Type{type.name} ? "" : "a primitive type cannot be redefined";
  }
  if (!is_java_name(type.name)) return "a type's name must be a Java name, such as demo.Order";
  if (type.simple && (type.fields.size() != 1 || type.kind != TypeKind::value)) {
    return "a simple type is a value type with exactly one field";
  }
  if (wraps_for_ever(type, find)) return "a simple type must lead to a type that is not simple";
  if (type.kind != TypeKind::event && !type.settings.empty()) return "only events have settings";
  return check_annotations(type.annotations, find);
}

}  // namespace

std::string check_annotation(const Annotation& annotation, const FindType& find) {
  const Type* type = find(annotation.type);
  if (type == nullptr) return "is not declared";
  if (type->kind != TypeKind::annotation) return "is not an annotation type";
  for (const Annotation::Element& element : annotation.elements) {
    if (std::ranges::count(type->fields, element.name, &Field::name) == 0) {
      return "has no element \"" + element.name + "\"";
    }
  }
  for (const Field& field : type->fields) {
    if (Cause cause = check_element(annotation, field); !cause.empty()) return cause;
  }
  const bool names_unit =
      std::ranges::count(unit_names(), annotation.type, &UnitName::annotation) > 0;
  return names_unit && find_unit(annotation) == nullptr ? "names an unknown unit" : "";
}

bool is_java_name(std::string_view name) {
  for (;;) {
    const std::string_view part = name.substr(0, name.find('.'));
    if (!is_identifier(part) || is_keyword(part)) return false;
    if (part.size() == name.size()) return true;
    name.remove_prefix(part.size() + 1);
  }
}

Status check_type(const Type& type, const FindType& find) {
  const auto failure = [&](const std::string& member, const Cause& cause) {
    return Error{ErrorCode::invalid_schema, type.name + member + ": " + cause};
  };
  if (const Cause cause = check_shape(type, find); !cause.empty()) return failure("", cause);
  std::unordered_set<std::string_view> names;
  for (std::size_t i = 0; i < type.fields.size(); ++i) {
    const std::string& name = type.fields[i].name;
    const Cause cause = names.insert(name).second ? check_field(type, i, find) : "declared twice";
    if (!cause.empty()) return failure("." + name, cause);
  }
  names.clear();
  for (const Setting& setting : type.settings) {
    const bool first = names.insert(setting.name).second;
    const Cause cause = first ? check_setting(setting, find) : "declared twice";
    if (!cause.empty()) return failure("#" + setting.name, cause);
  }
  return {};
}

}  // namespace jfr::detail::model

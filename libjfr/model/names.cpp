// The tables of primitives, base types and units.
#include "model/names.hpp"

#include <algorithm>
#include <array>

namespace jfr {

const Annotation* find_annotation(const std::vector<Annotation>& annotations,
                                  std::string_view type) noexcept {
  for (const Annotation& annotation : annotations) {
    if (annotation.type == type) return &annotation;
  }
  return nullptr;
}

namespace detail::model {
namespace {

using namespace std::string_view_literals;

constexpr std::array kPrimitives = {"boolean"sv, "byte"sv,  "char"sv,   "short"sv,  "int"sv,
                                    "long"sv,    "float"sv, "double"sv, kStringType};

// In the order of Role.
constexpr std::array kRoles = {
    ""sv,
    "java.lang.Thread"sv,
    "jdk.types.ThreadGroup"sv,
    "java.lang.Class"sv,
    "jdk.types.ClassLoader"sv,
    "jdk.types.Package"sv,
    "jdk.types.Module"sv,
    "jdk.types.Symbol"sv,
    "jdk.types.Method"sv,
    "jdk.types.StackTrace"sv,
    "jdk.types.StackFrame"sv,
    "jdk.types.FrameType"sv,
    "jdk.types.ThreadState"sv,
    "jdk.types.OldObject"sv,
};

// In the order of TypeKind.
constexpr std::array kSuperTypes = {""sv, "jdk.jfr.Event"sv, "java.lang.annotation.Annotation"sv,
                                    "jdk.jfr.SettingControl"sv};

// In the order of Unit.
constexpr auto kUnits = std::to_array<UnitName>({
    {Unit::timestamp_ticks, "timestamp-ticks", "jdk.jfr.Timestamp", "TICKS"},
    {Unit::timestamp_millis, "timestamp-millis", "jdk.jfr.Timestamp", "MILLISECONDS_SINCE_EPOCH"},
    {Unit::ticks, "ticks", "jdk.jfr.Timespan", "TICKS"},
    {Unit::nanos, "nanoseconds", "jdk.jfr.Timespan", "NANOSECONDS"},
    {Unit::micros, "microseconds", "jdk.jfr.Timespan", "MICROSECONDS"},
    {Unit::millis, "milliseconds", "jdk.jfr.Timespan", "MILLISECONDS"},
    {Unit::seconds, "seconds", "jdk.jfr.Timespan", "SECONDS"},
    {Unit::bytes, "bytes", "jdk.jfr.DataAmount", "BYTES"},
    {Unit::bits, "bits", "jdk.jfr.DataAmount", "BITS"},
    {Unit::percentage, "percentage", "jdk.jfr.Percentage", ""},
    {Unit::address, "address", "jdk.jfr.MemoryAddress", ""},
});

template <class Enum, class Names>
Enum position_in(const Names& names, std::string_view name, Enum otherwise) {
  const auto found = std::ranges::find(names, name);
  return found == names.end() ? otherwise : static_cast<Enum>(found - names.begin());
}

}  // namespace

std::span<const std::string_view> primitive_names() { return kPrimitives; }

Kind kind_of(std::string_view type_name) {
  return position_in(kPrimitives, type_name, Kind::structure);
}

Role role_of(std::string_view type_name) {
  constexpr std::string_view kOldPrefix = "com.oracle.jfr.types.";
  if (!type_name.starts_with(kOldPrefix)) return position_in(kRoles, type_name, Role::none);
  const std::string renamed = "jdk.types." + std::string(type_name.substr(kOldPrefix.size()));
  return position_in(kRoles, renamed, Role::none);
}

std::string_view name_of(Role role) { return kRoles.at(static_cast<std::size_t>(role)); }

std::string modern_type_name(const std::string& name) {
  const Role role = role_of(name);
  return role == Role::none ? name : std::string(name_of(role));
}

std::span<const UnitName> unit_names() { return kUnits; }

const UnitName* find_unit(const Annotation& annotation) {
  for (const UnitName& name : kUnits) {
    if (name.annotation != annotation.type) continue;
    const auto values = values_of(&annotation);
    if (name.value.empty() || (values.size() == 1 && values[0] == name.value)) return &name;
  }
  return nullptr;
}

Unit unit_of(const std::vector<Annotation>& annotations) {
  for (const Annotation& annotation : annotations) {
    if (const UnitName* name = find_unit(annotation)) return name->unit;
  }
  return Unit::none;
}

Annotation annotation_for(Unit unit) {
  const UnitName& name = kUnits.at(static_cast<std::size_t>(unit) - 1);
  Annotation annotation{std::string(name.annotation)};
  if (!name.value.empty()) annotation.elements.push_back({"value", {std::string(name.value)}});
  return annotation;
}

void set_unit(std::vector<Annotation>& annotations, Unit unit) {
  std::erase_if(annotations, [](const Annotation& each) { return find_unit(each) != nullptr; });
  annotations.push_back(annotation_for(unit));
}

bool is_unit_type(std::string_view type_name) {
  return type_name == kUnsigned || type_name == kFrequency ||
         std::ranges::count(kUnits, type_name, &UnitName::annotation) > 0;
}

Annotation text_annotation(std::string_view type, std::string_view text) {
  return {std::string(type), {{"value", {std::string(text)}}}};
}

std::span<const std::string> values_of(const Annotation* annotation) {
  if (annotation == nullptr) return {};
  for (const Annotation::Element& element : annotation->elements) {
    if (element.name == "value") return element.values;
  }
  return {};
}

std::string_view super_type_of(TypeKind kind) {
  return kSuperTypes.at(static_cast<std::size_t>(kind));
}

TypeKind kind_with_super_type(std::string_view super_type) {
  return position_in(kSuperTypes, super_type, TypeKind::value);
}

std::string_view simple_name(std::string_view name) { return name.substr(name.rfind('.') + 1); }

}  // namespace detail::model
}  // namespace jfr

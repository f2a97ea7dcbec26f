// The names of types, fields and annotations that have a special meaning in the format.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include <jfr/model.hpp>

#include "base/internal_api.hpp"

namespace jfr::detail::model {

/// How a value is encoded.
enum class Kind : std::uint8_t {
  boolean,
  int8,
  character,
  int16,
  int32,
  int64,
  float32,
  float64,
  string,
  structure,
};

/// Whether a value of that kind is encoded as one varint.
constexpr bool is_varint(Kind kind) { return kind >= Kind::character && kind <= Kind::int64; }
constexpr bool is_integer(Kind kind) {
  return kind == Kind::int8 || (kind >= Kind::int16 && kind <= Kind::int64);
}

/// Identifies the base types that readers treat specially, such as threads and stack traces.
enum class Role : std::uint8_t {
  none,
  thread,
  thread_group,
  java_class,
  class_loader,
  package,
  module,
  symbol,
  method,
  stack_trace,
  stack_frame,
  frame_type,
  thread_state,
  old_object,
};

enum class Unit : std::uint8_t {
  none,
  timestamp_ticks,
  timestamp_millis,
  ticks,
  nanos,
  micros,
  millis,
  seconds,
  bytes,
  bits,
  percentage,
  address,
};

constexpr bool is_timestamp(Unit unit) {
  return unit == Unit::timestamp_ticks || unit == Unit::timestamp_millis;
}
constexpr bool is_timespan(Unit unit) { return unit >= Unit::ticks && unit <= Unit::seconds; }

struct UnitName {
  Unit unit;
  std::string_view in_schema;
  std::string_view annotation;
  std::string_view value;  ///< Empty if the annotation has none.
};

inline constexpr std::string_view kStringType = "java.lang.String";
inline constexpr std::string_view kLabel = "jdk.jfr.Label";
inline constexpr std::string_view kDescription = "jdk.jfr.Description";
inline constexpr std::string_view kCategory = "jdk.jfr.Category";
inline constexpr std::string_view kContentType = "jdk.jfr.ContentType";
inline constexpr std::string_view kUnsigned = "jdk.jfr.Unsigned";
inline constexpr std::string_view kFrequency = "jdk.jfr.Frequency";
inline constexpr std::string_view kRequestType = "jdk.StackTraceRequest";
inline constexpr std::string_view kStartTime = "startTime";
inline constexpr std::string_view kDuration = "duration";
inline constexpr std::string_view kEventThread = "eventThread";
inline constexpr std::string_view kStackTrace = "stackTrace";

/// The names of the primitives and of String, in the order of Kind.
JFR_INTERNAL_API std::span<const std::string_view> primitive_names();
JFR_INTERNAL_API Kind kind_of(std::string_view type_name);

/// Returns the role of a type, by its name in format 2 or in format 1.0.
JFR_INTERNAL_API Role role_of(std::string_view type_name);
/// A base type's name in format 2.
JFR_INTERNAL_API std::string_view name_of(Role role);
/// Returns the name that a base type has in format 2. Any other name is returned unchanged.
JFR_INTERNAL_API std::string modern_type_name(const std::string& name);

JFR_INTERNAL_API std::span<const UnitName> unit_names();
/// The unit that an annotation stands for, or null.
JFR_INTERNAL_API const UnitName* find_unit(const Annotation& annotation);
JFR_INTERNAL_API Unit unit_of(const std::vector<Annotation>& annotations);
JFR_INTERNAL_API Annotation annotation_for(Unit unit);
/// Removes the annotations that give a unit, and appends the one for `unit`.
JFR_INTERNAL_API void set_unit(std::vector<Annotation>& annotations, Unit unit);
/// Whether it is an annotation type that the JDK applies to values only if it is marked
/// ContentType.
JFR_INTERNAL_API bool is_unit_type(std::string_view type_name);

/// An annotation whose only element, "value", has that text.
Annotation text_annotation(std::string_view type, std::string_view text);
/// The values of an annotation's element "value".
JFR_INTERNAL_API std::span<const std::string> values_of(const Annotation* annotation);

JFR_INTERNAL_API std::string_view super_type_of(TypeKind kind);
TypeKind kind_with_super_type(std::string_view super_type);

/// The JDK's printer looks for the parameters between the parentheses, and crashes if they are
/// missing.
constexpr bool is_method_descriptor(std::string_view text) {
  return text.starts_with('(') && text.find(')') != std::string_view::npos;
}

/// Returns the part of a name after its last dot.
JFR_INTERNAL_API std::string_view simple_name(std::string_view name);

}  // namespace jfr::detail::model

// Type descriptors: what a schema declares and what a recording's metadata holds.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include <jfr/api.hpp>

namespace jfr {

struct Annotation {
  struct Element {
    std::string name;
    /// One value as text, or any number if the annotation's type declares an array.
    std::vector<std::string> values = {};
    friend bool operator==(const Element&, const Element&) = default;
  };

  std::string type;  ///< Such as "jdk.jfr.Label".
  std::vector<Element> elements = {};
  friend bool operator==(const Annotation&, const Annotation&) = default;
};

struct Field {
  std::string name;
  std::string type;  ///< A Java primitive, "java.lang.String", or a declared type.
  bool array = false;
  bool pooled = false;  ///< Stored as a key into the type's constant pool.
  std::vector<Annotation> annotations = {};
  friend bool operator==(const Field&, const Field&) = default;
};

struct Setting {
  std::string name;
  std::string type;  ///< Such as "jdk.settings.Enabled".
  std::string default_value = {};
  std::vector<Annotation> annotations = {};
  friend bool operator==(const Setting&, const Setting&) = default;
};

enum class TypeKind : std::uint8_t { value, event, annotation, setting };

struct Type {
  std::string name;
  TypeKind kind = TypeKind::value;
  bool simple = false;  ///< Readers show a value of this type as its one field.
  std::vector<Field> fields = {};
  std::vector<Setting> settings = {};
  std::vector<Annotation> annotations = {};
  friend bool operator==(const Type&, const Type&) = default;
};

/// Types that may refer, by name, to each other and to the built-in ones.
using Schema = std::vector<Type>;

/// Returns the JDK's base types and the events of <jfr/jdk.hpp>. Any schema may use them without
/// declaring them. Thread-safe.
JFR_API const Schema& builtin_schema();

/// The first annotation of that type, or null. Thread-safe.
JFR_API const Annotation* find_annotation(const std::vector<Annotation>& annotations,
                                          std::string_view type) noexcept;

}  // namespace jfr

// Decides which columns an event type has, and their Arrow types. docs/arrow.md has the rules.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "arrow/field.hpp"
#include "model/type_table.hpp"

namespace jfr::detail::arrow {

enum class Form : std::uint8_t {
  boolean,
  integer,
  floating,
  timestamp,
  timespan,
  stack,  ///< The id of a stack.
  text,
  name,  ///< A text that many events share, such as the name of a class.
  json,  ///< Any other value, as jfr2json prints it.
};

struct Shape {
  Form form = Form::name;
  std::uint8_t size = 8;  ///< The bytes of an integer or a floating-point number.
  bool is_unsigned = false;
  bool is_list = false;
  model::Unit unit = model::Unit::none;  ///< Only of a number that is no time.
};

struct Column {
  std::string name;
  /// As scan::EventField takes it. A path from fields_of() has the leading dot, but one that the
  /// user typed may lack it.
  std::string field;
  Shape shape = {};
};

/// The most columns that one type may have.
inline constexpr std::size_t kMaxColumns = 2000;

/// The fields that make up all columns of a type. It gives up soon after kMaxColumns.
std::vector<std::string> fields_of(const model::Layout& type);
/// Names each field's column. The names are distinct, and the shapes are not set.
std::vector<Column> name_columns(std::span<const std::string> fields);

/// The shape of a field's values, or nothing if the type lacks the field.
std::optional<Shape> shape_of(const model::Layout& type, std::string_view field);
/// The shape that holds the values of both, or nothing if they clash.
std::optional<Shape> common_shape(const Shape& a, const Shape& b);
/// Names the values for a message, as in "lists of texts".
std::string describe(const Shape& shape);

/// A structure with a member for each column.
Field table_field(std::span<const Column> columns, bool integer_timespans);

}  // namespace jfr::detail::arrow

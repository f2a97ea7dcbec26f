// Formats a table's values, for people and for programs.
#pragma once

#include <cstddef>
#include <string>

#include "base/buffer.hpp"
#include "query/query.hpp"
#include "query/value.hpp"

namespace jfr::detail::query {

/// The default is the style of `jfr view`. Instants are always in the local time zone.
struct TextStyle {
  bool date = false;
  std::size_t decimals = 0;  ///< Of the seconds of an instant.
  /// Without this, the highest unsigned long is -1, which in a JVM's flags means "no limit".
  bool unsigned_longs = false;
};

/// A value as `jfr view` shows it, with its unit. It has no control characters, except for the
/// line feeds between the items of an Object::Shape::lines.
std::string readable_text(const Value& value, const Column& column = {}, TextStyle style = {});
/// A shorter text for a class or a method, and otherwise `text`.
std::string compact_text(std::string text, Object::Shape shape);

/// As jfr2json shows the value.
void append_json_value(base::Buffer& out, const Value& value);
/// One field of a CSV line. Numbers and times are as in JSON, and null is empty.
void append_csv_value(base::Buffer& out, const Value& value);
/// Quoted text. If a spreadsheet could take it for a formula, it gets an apostrophe in front.
void append_csv_text(base::Buffer& out, std::string_view text);

}  // namespace jfr::detail::query

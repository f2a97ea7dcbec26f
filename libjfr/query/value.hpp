// One value of a table: a number with its unit, or an object with its text. Values hold nothing of
// the chunk that they came from.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <string_view>

namespace jfr::detail::query {

/// What a number measures. Times are in nanoseconds.
enum class Measure : std::uint8_t {
  none,
  timespan,
  instant,
  far_instant,  ///< In milliseconds, since nanoseconds reach only from 1677 to 2262.
  bytes,
  bits,
  bytes_per_second,
  bits_per_second,
  hertz,
  percentage,  ///< 1 is 100%.
  address,
};

/// Any value that is neither a number nor a boolean.
struct Object {
  enum class Shape : std::uint8_t {
    text,
    class_name,
    method,
    lines,  ///< A stack or a set, with a line feed between its items.
  };

  Shape shape = Shape::text;
  /// As a table shows it, in valid UTF-8.
  std::string text;
  /// Tells apart objects with the same text, such as two threads with one name.
  std::string identity = {};
  /// As jfr2json shows it. This is empty if JSON was not asked for, or if it is the quoted text.
  std::string json = {};
  std::size_t hash = 0;
  /// Whether a table has counted it towards its limit on memory.
  mutable bool counted = false;

  std::size_t bytes() const { return sizeof(Object) + text.size() + identity.size() + json.size(); }
  bool same_as(const Object& other) const {
    return this == &other ||
           (hash == other.hash && text == other.text && identity == other.identity);
  }
};

std::size_t hash_of(std::string_view text, std::string_view identity);

struct Value {
  enum class Kind : std::uint8_t {
    null,
    boolean,
    integer,
    unsigned_integer,
    float32,
    float64,
    object
  };

  static Value of_integer(std::int64_t number, Measure measure = Measure::none) {
    return {.kind = Kind::integer, .measure = measure, .bits = number};
  }
  static Value of_real(double number, Measure measure = Measure::none, Kind kind = Kind::float64);
  static Value of_object(Object object);
  static Value of_text(std::string text) { return of_object({.text = std::move(text)}); }

  bool is_null() const { return kind == Kind::null; }
  bool is_real() const { return kind == Kind::float32 || kind == Kind::float64; }
  bool is_number() const { return kind >= Kind::integer && kind <= Kind::float64; }
  bool is_instant() const { return measure == Measure::instant || measure == Measure::far_instant; }
  bool is_forever() const { return measure == Measure::timespan && bits == INT64_MAX; }
  /// Whether it is null, or one of the numbers by which the format says "no value".
  bool is_missing() const { return is_null() || unset; }
  /// A number, or 0 or 1 for a boolean. An instant is in nanoseconds.
  long double number() const;
  /// The text of an object, and otherwise empty.
  std::string_view text() const { return object ? std::string_view(object->text) : ""; }

  std::size_t hash() const { return object ? object->hash : static_cast<std::size_t>(bits); }
  bool same_as(const Value& other) const {
    if (object && other.object) return object->same_as(*other.object);
    return bits == other.bits && kind == other.kind && measure == other.measure;
  }

  Kind kind = Kind::null;
  Measure measure = Measure::none;
  /// It is NaN, or the lowest int or long.
  bool unset = false;
  /// An integer, 0 or 1 for a boolean, or the bits of a double.
  std::int64_t bits = 0;
  std::shared_ptr<const Object> object = {};
};

/// The order of SortKey::Direction::natural, with a result like that of compare().
int compare_naturally(const Value& one, const Value& other);
/// Returns less than, equal to or more than 0. Missing values come first, then numbers, then text.
int compare(const Value& one, const Value& other);

}  // namespace jfr::detail::query

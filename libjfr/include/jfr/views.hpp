// Lazy views of an event and its values. Link with `jfr-read`.
//
// A view is a few pointers into a chunk, and decodes only what you ask for. It is valid until its
// iteration moves on to the next event. Every member is thread-safe. A missing field or a value of
// another kind gives null, zero or empty text, so look-ups can be chained.
#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <iterator>
#include <optional>
#include <string>
#include <string_view>

#include <jfr/model.hpp>

namespace jfr {

namespace detail::model {
struct Layout;
struct Slot;
}  // namespace detail::model

namespace detail::read {

class Chunk;

/// The location of a value, after pool references and simple types have been followed. It is
/// internal to the library.
struct Node {
  const Chunk* chunk = nullptr;
  const model::Slot* slot = nullptr;    ///< The field whose annotations apply, if any.
  const model::Layout* type = nullptr;  ///< For an array, the type of its elements.
  const std::uint8_t* at = nullptr;     ///< The encoded bytes; null for a null value.
  std::uint64_t key = 0;
  bool array = false;
  bool pooled = false;  ///< It is a constant or, for an array, its elements are references.
};

}  // namespace detail::read

using Instant = std::chrono::sys_time<std::chrono::nanoseconds>;

class Value {
 public:
  enum class Kind : std::uint8_t {
    null,
    boolean,
    integer,
    floating,
    string,
    timestamp,
    timespan,
    structure,
    array,
  };
  class Iterator;

  Value() = default;
  explicit Value(const detail::read::Node& node) : node_(node) {}

  /// A char counts as a string.
  JFR_API Kind kind() const;
  bool is_null() const { return node_.at == nullptr; }
  /// The value's type, or for an array the type of its elements. It is null for a null value.
  JFR_API const Type* type() const;

  JFR_API bool as_bool() const;
  /// An unsigned long keeps its 64 bits, so it may be negative. A time is in its field's own unit.
  JFR_API std::int64_t as_int() const;
  JFR_API double as_double() const;
  /// Valid UTF-8.
  JFR_API std::string as_string() const;
  /// Returns the text without copying it: a view of the chunk, or of `scratch` if the text had to
  /// be converted.
  JFR_API std::string_view as_string(std::string& scratch) const;
  /// These return nothing if the value is unset or is not a time. Both saturate at about 292 years.
  JFR_API std::optional<Instant> as_timestamp() const;
  JFR_API std::optional<std::chrono::nanoseconds> as_timespan() const;

  /// A structure's field.
  JFR_API Value operator[](std::string_view field) const;

  /// An array's elements, or a structure's fields in the order of type()->fields.
  JFR_API std::size_t size() const;
  JFR_API Iterator begin() const;
  static std::default_sentinel_t end() { return {}; }

 private:
  detail::read::Node node_;
};

class Value::Iterator {
 public:
  using value_type = Value;
  using difference_type = std::ptrdiff_t;

  JFR_API Value operator*() const;
  JFR_API Iterator& operator++();
  void operator++(int) { ++*this; }
  bool operator==(std::default_sentinel_t /*end*/) const { return left_ == 0; }

 private:
  friend class Value;
  detail::read::Node parent_;
  const std::uint8_t* at_ = nullptr;
  std::size_t left_ = 0;
};

struct Method {
  Value value;
  JFR_API std::string class_name() const;  ///< As in "java.lang.String".
  std::string name() const { return value["name"].as_string(); }
  std::string descriptor() const { return value["descriptor"].as_string(); }
};

struct Frame {
  Value value;
  Method method() const { return {value["method"]}; }
  std::int64_t line() const { return value["lineNumber"].as_int(); }
  std::int64_t bytecode_index() const { return value["bytecodeIndex"].as_int(); }
  std::string type() const { return value["type"].as_string(); }  ///< Such as "Interpreted".
};

struct StackTrace {
  Value value;
  bool truncated() const { return value["truncated"].as_bool(); }
  /// Innermost first. Wrap each element in a Frame.
  Value frames() const { return value["frames"]; }
  Frame top() const { return {*frames().begin()}; }
};

struct Thread {
  Value value;
  /// Its Java name if it has one, else its OS name.
  JFR_API std::string name() const;
  std::int64_t java_id() const { return value["javaThreadId"].as_int(); }
  std::int64_t os_id() const { return value["osThreadId"].as_int(); }
};

class Event {
 public:
  explicit Event(const detail::read::Node& node) : node_(node) {}

  JFR_API const Type& type() const;
  JFR_API Instant start_time() const;
  JFR_API std::chrono::nanoseconds duration() const;
  /// Its eventThread or, for the JDK's samples, its sampledThread.
  JFR_API Thread thread() const;
  StackTrace stack_trace() const { return {fields()["stackTrace"]}; }

  Value fields() const { return Value(node_); }
  Value operator[](std::string_view field) const { return fields()[field]; }

 private:
  detail::read::Node node_;
};

}  // namespace jfr

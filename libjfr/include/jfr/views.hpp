// Lazy views of an event and its values. Link with `jfr-read`.
//
// A view is a few pointers into a chunk, and decodes only what is asked of it. It is valid until
// its iteration moves on to the next event. Every member is thread-safe. Asking a view for what it
// does not have gives null, zero or empty text, so look-ups can be chained.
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

/// Where a value is, with pool references and simple types already followed. Not for users.
struct Node {
  const Chunk* chunk = nullptr;
  const model::Slot* slot = nullptr;    ///< The field whose annotations apply, if any.
  const model::Layout* type = nullptr;  ///< For an array, the type of its elements.
  const std::uint8_t* at = nullptr;     ///< Null for null.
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
  Kind kind() const;
  bool is_null() const { return node_.at == nullptr; }
  /// Its type, or its elements' type; null for null.
  const Type* type() const;

  bool as_bool() const;
  /// An unsigned long comes with its 64 bits as they are; a time, in its field's own unit.
  std::int64_t as_int() const;
  double as_double() const;
  /// Valid UTF-8.
  std::string as_string() const;
  /// The same without a copy: a view of the chunk, or of `scratch` if the text had to be recoded.
  std::string_view as_string(std::string& scratch) const;
  /// Nothing if the value is unset or is no such thing. Both saturate at about 292 years.
  std::optional<Instant> as_timestamp() const;
  std::optional<std::chrono::nanoseconds> as_timespan() const;

  /// A structure's field.
  Value operator[](std::string_view field) const;

  /// An array's elements, or a structure's fields in the order of type()->fields.
  std::size_t size() const;
  Iterator begin() const;
  static std::default_sentinel_t end() { return {}; }

 private:
  detail::read::Node node_;
};

class Value::Iterator {
 public:
  using value_type = Value;
  using difference_type = std::ptrdiff_t;

  Value operator*() const;
  Iterator& operator++();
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
  std::string class_name() const;  ///< With dots.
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
  std::string name() const;
  std::int64_t java_id() const { return value["javaThreadId"].as_int(); }
  std::int64_t os_id() const { return value["osThreadId"].as_int(); }
};

class Event {
 public:
  explicit Event(const detail::read::Node& node) : node_(node) {}

  const Type& type() const;
  Instant start_time() const;
  std::chrono::nanoseconds duration() const;
  /// Its eventThread or, for the JDK's samples, its sampledThread.
  Thread thread() const;
  StackTrace stack_trace() const { return {fields()["stackTrace"]}; }

  Value fields() const { return Value(node_); }
  Value operator[](std::string_view field) const { return fields()[field]; }

 private:
  detail::read::Node node_;
};

}  // namespace jfr

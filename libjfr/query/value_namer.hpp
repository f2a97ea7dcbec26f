// Turns what a chunk holds into values that outlive it, with the text that `jfr view` gives them.
#pragma once

#include <tsl/robin_map.h>

#include <cstddef>
#include <cstdint>
#include <deque>
#include <memory>
#include <string>
#include <string_view>

#include "print/renderer.hpp"
#include "query/value.hpp"
#include "read/node.hpp"
#include "scan/stack_table.hpp"

namespace jfr::detail::query {

/// How much of an object a table keeps.
struct Detail {
  /// The frames in the text of a stack.
  std::size_t frames = 1;
  /// Objects also keep the JSON that jfr2json gives them.
  bool json = false;
};

/// An integer of that field, with its unit. Times are converted to nanoseconds.
Value integer_value(std::int64_t amount, const model::Slot& slot, const format::TickClock& clock);
/// The label of a type or a field, or `otherwise`.
std::string label_of(const std::vector<Annotation>& annotations, const std::string& otherwise);

/// Makes each distinct object of a slice once. References to its values hold until the next
/// start(). Not thread-safe.
class ValueNamer {
 public:
  ValueNamer(const Detail& detail, scan::StackTable& stacks) : detail_(detail), stacks_(stacks) {}

  void start(const read::Chunk& chunk);

  /// A number or a boolean is put into `scratch`. A stack that is `compared` is told apart from
  /// others by all its frames, and not only by those in its text.
  const Value& of(const read::Node& node, Value& scratch, bool compared = false);
  const Value& of_text(std::string_view text);
  /// The label of an event type. In JSON it is `json`, or else the type's name.
  const Value& of_type(const model::Layout& type, const std::string& json = {});
  const Value& null() const { return null_; }

  /// The memory that the slice's objects take.
  std::uint64_t bytes() const { return bytes_; }
  /// Whether a value was past one of the limits on reading, so that it lacks part of its text.
  bool over_limit() const { return over_limit_ || stacks_.over_limit(); }

 private:
  enum Variant : std::uint8_t { kPlain, kCompared, kVariants };

  const Value& keep(Object object, bool unset = false);
  const Value& make(const read::Node& node, Variant variant);
  const Value& cached(const read::Node& node, Variant variant);
  std::string text(const read::Node& node);
  std::string class_text(const read::Node& type);
  std::string method_text(const read::Node& method);
  std::string stack_text(const read::Node& stack);
  std::string json_of(const read::Node& node);

  Detail detail_;
  scan::StackNamer stacks_;
  std::unique_ptr<print::Renderer> json_;
  std::deque<Value> values_;
  tsl::robin_map<std::uint64_t, const Value*, read::KeyHash> by_hash_;
  tsl::robin_map<std::uint64_t, const Value*, read::KeyHash> by_address_;
  std::uint64_t bytes_ = 0;
  bool over_limit_ = false;
  std::string scratch_;
  std::string valid_;
  Value null_;
};

}  // namespace jfr::detail::query

// The public views of events and values, on top of node.hpp.
#include <algorithm>

#include <jfr/views.hpp>

#include "format/strings.hpp"
#include "read/node.hpp"

namespace jfr {
namespace {

using detail::read::Node;
using StoredKind = detail::model::Kind;

std::optional<std::chrono::nanoseconds> nanos_of(const Node& node) {
  const std::int64_t amount = integer_of(node);
  if (amount == detail::read::kUnset) return std::nullopt;
  if (amount == detail::read::kForever) return std::chrono::nanoseconds::max();
  return std::chrono::nanoseconds(
      detail::read::time_of(amount, unit_of(node), node.chunk->clock()).saturated_nanos());
}

}  // namespace

Value::Kind Value::kind() const {
  if (is_null()) return Kind::null;
  if (node_.array) return Kind::array;
  switch (node_.type->kind) {
    case StoredKind::boolean:
      return Kind::boolean;
    case StoredKind::float32:
    case StoredKind::float64:
      return Kind::floating;
    case StoredKind::character:
    case StoredKind::string:
      return Kind::string;
    case StoredKind::structure:
      return Kind::structure;
    default:
      if (is_timestamp(unit_of(node_))) return Kind::timestamp;
      return is_timespan(unit_of(node_)) ? Kind::timespan : Kind::integer;
  }
}

const Type* Value::type() const { return is_null() ? nullptr : &node_.type->declared; }
bool Value::as_bool() const { return truth_of(node_); }
std::int64_t Value::as_int() const { return integer_of(node_); }
double Value::as_double() const { return floating_of(node_); }

std::string Value::as_string() const {
  std::string scratch;
  return std::string(as_string(scratch));
}

std::string_view Value::as_string(std::string& scratch) const {
  return detail::format::without_surrogates(text_of(node_, scratch),
                                            detail::format::kReplacementCharacter, scratch);
}

std::optional<Instant> Value::as_timestamp() const {
  const auto nanos = kind() == Kind::timestamp ? nanos_of(node_) : std::nullopt;
  return nanos ? std::optional(Instant(*nanos)) : std::nullopt;
}

std::optional<std::chrono::nanoseconds> Value::as_timespan() const {
  return kind() == Kind::timespan ? nanos_of(node_) : std::nullopt;
}

Value Value::operator[](std::string_view field) const {
  return Value(detail::read::field(node_, field));
}

std::size_t Value::size() const {
  return kind() == Kind::structure ? node_.type->slots.size() : length_of(node_);
}

Value::Iterator Value::begin() const {
  Iterator first;
  first.left_ = size();
  if (first.left_ == 0) return first;
  detail::format::Cursor cursor = cursor_at(node_);
  if (node_.array) cursor.count();
  first.parent_ = node_;
  first.at_ = cursor.at();
  return first;
}

Value Value::Iterator::operator*() const {
  if (left_ == 0) return {};
  if (parent_.array) return Value(element_at(parent_, at_));
  const detail::model::Slot& slot = parent_.type->slots[parent_.type->slots.size() - left_];
  return Value(node_at(*parent_.chunk, slot, at_, slot.array));
}

Value::Iterator& Value::Iterator::operator++() {
  if (left_ == 0) return *this;
  detail::format::Cursor cursor(at_, parent_.chunk->end());
  const auto& slots = parent_.type->slots;
  if (parent_.array)
    skip_element(parent_, cursor);
  else
    parent_.chunk->plans().skip_slot(slots[slots.size() - left_], cursor);
  at_ = cursor.at();
  --left_;
  return *this;
}

std::string Method::class_name() const {
  std::string name = value["type"]["name"].as_string();
  std::ranges::replace(name, '/', '.');
  return name;
}

std::string Thread::name() const {
  const Value java_name = value["javaName"];
  return (java_name.is_null() ? value["osName"] : java_name).as_string();
}

const Type& Event::type() const { return node_.type->declared; }

Instant Event::start_time() const {
  return Instant(std::chrono::nanoseconds(node_.chunk->clock().time(ticks_of(node_).start)));
}

std::chrono::nanoseconds Event::duration() const {
  return fields()[detail::model::kDuration].as_timespan().value_or(std::chrono::nanoseconds(0));
}

Thread Event::thread() const { return {Value(thread_of(node_))}; }

}  // namespace jfr

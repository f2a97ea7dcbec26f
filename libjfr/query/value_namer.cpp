#include "query/value_namer.hpp"

#include <fmt/core.h>

#include <utility>

#include "format/strings.hpp"
#include "print/escape.hpp"
#include "read/java_names.hpp"

namespace jfr::detail::query {
namespace {

Measure measure_of(const model::Slot* slot) {
  if (slot == nullptr) return Measure::none;
  switch (slot->unit) {
    case model::Unit::bytes:
      return slot->frequency ? Measure::bytes_per_second : Measure::bytes;
    case model::Unit::bits:
      return slot->frequency ? Measure::bits_per_second : Measure::bits;
    case model::Unit::percentage:
      return Measure::percentage;
    case model::Unit::address:
      return Measure::address;
    default:
      return slot->frequency ? Measure::hertz : Measure::none;
  }
}

Value time_value(std::int64_t amount, model::Unit unit, const format::TickClock& clock) {
  if (amount == read::kUnset) return {};
  if (model::is_timespan(unit)) {
    if (amount != read::kForever) {
      amount = unit == model::Unit::ticks ? clock.span(amount)
                                          : read::time_of(amount, unit, clock).saturated_nanos();
    }
    return Value::of_integer(amount, Measure::timespan);
  }
  if (unit == model::Unit::timestamp_ticks)
    return Value::of_integer(clock.time(amount), Measure::instant);
  std::int64_t nanos = 0;
  return __builtin_mul_overflow(amount, 1'000'000, &nanos)
             ? Value::of_integer(amount, Measure::far_instant)
             : Value::of_integer(nanos, Measure::instant);
}

}  // namespace

Value integer_value(std::int64_t amount, const model::Slot& slot, const format::TickClock& clock) {
  if (model::is_timespan(slot.unit) || model::is_timestamp(slot.unit))
    return time_value(amount, slot.unit, clock);
  // The format's "no value" is the lowest int or long, except in an unsigned long that is no size.
  const bool is_size = slot.unit == model::Unit::bytes || slot.unit == model::Unit::bits;
  const bool unset = slot.type->kind == model::Kind::int32
                         ? amount == INT32_MIN
                         : amount == read::kUnset && (is_size || !slot.is_unsigned);
  return {.kind = slot.is_unsigned ? Value::Kind::unsigned_integer : Value::Kind::integer,
          .measure = measure_of(&slot),
          .unset = unset,
          .bits = amount};
}

std::string label_of(const std::vector<Annotation>& annotations, const std::string& otherwise) {
  const auto values = model::values_of(find_annotation(annotations, "jdk.jfr.Label"));
  return values.empty() ? otherwise : values.front();
}

void ValueNamer::start(const read::Chunk& chunk) {
  stacks_.start(chunk);
  json_.reset();
  values_.clear();
  read::clear_and_shrink(by_hash_);
  read::clear_and_shrink(by_address_);
  bytes_ = 0;
  over_limit_ = false;
}

const Value& ValueNamer::keep(Object object, bool unset) {
  Value value = Value::of_object(std::move(object));
  value.unset = unset;
  const Value*& known = by_hash_[value.object->hash];
  if (known != nullptr && known->same_as(value) && known->object->json == value.object->json &&
      known->object->shape == value.object->shape && known->unset == unset)
    return *known;
  bytes_ += value.object->bytes();
  known = &values_.emplace_back(std::move(value));
  return *known;
}

const Value& ValueNamer::of_text(std::string_view text) {
  text = format::without_surrogates(text, format::kReplacementCharacter, valid_);
  // Strings inside events come here once for each event, so a repeat must not allocate.
  if (const auto known = by_hash_.find(hash_of(text, "")); known != by_hash_.end()) {
    const Object& object = *known->second->object;
    if (object.text == text && object.shape == Object::Shape::text && object.identity.empty())
      return *known->second;
  }
  return keep({.text = std::string(text)});
}

const Value& ValueNamer::of_type(const model::Layout& type, const std::string& json) {
  return keep({.text = label_of(type.declared.annotations, type.name()),
               .identity = type.name(),
               .json = json.empty() ? print::json_string(type.name()) : json});
}

std::string ValueNamer::text(const read::Node& node) {
  return std::string(format::without_surrogates(read::text_of(node, scratch_),
                                                format::kReplacementCharacter, valid_));
}

std::string ValueNamer::class_text(const read::Node& type) {
  return std::string(format::without_surrogates(read::source_type_name(read::class_name_of(type)),
                                                format::kReplacementCharacter, valid_));
}

std::string ValueNamer::method_text(const read::Node& method) {
  return fmt::format("{}.{}({})", class_text(read::field(method, "type")),
                     text(read::field(method, "name")),
                     read::parameter_list(text(read::field(method, "descriptor"))));
}

std::string ValueNamer::stack_text(const read::Node& stack) {
  base::Buffer lines;
  read::for_each_element(read::field(stack, "frames"),
                         [&](std::size_t index, const read::Node& frame) {
                           if (index > 0) lines.append('\n');
                           const Value& method = cached(read::field(frame, "method"), kPlain);
                           print::append_one_line(lines, method.is_null() ? "N/A" : method.text());
                           over_limit_ |= lines.size() > stack.chunk->limits().event_size;
                           return index + 1 < detail_.frames && !over_limit_;
                         });
  return std::string(lines.text());
}

std::string ValueNamer::json_of(const read::Node& node) {
  if (!json_) json_ = print::make_json_renderer(SIZE_MAX, false);
  json_->out().clear();
  over_limit_ |= !json_->render(node, {});
  return std::string(json_->out().text());
}

const Value& ValueNamer::make(const read::Node& node, Variant variant) {
  Object object;
  bool unset = false;
  switch (read::role_of(node)) {
    case model::Role::java_class:
      object = {.shape = Object::Shape::class_name, .text = class_text(node)};
      break;
    case model::Role::method:
      object = {.shape = Object::Shape::method,
                .text = method_text(node),
                .identity = text(read::field(node, "descriptor"))};
      break;
    case model::Role::thread: {
      const std::int64_t java_id = read::integer_of(read::field(node, "javaThreadId"));
      const read::Node name = read::field(node, java_id > 0 ? "javaName" : "osName");
      const std::int64_t id =
          java_id > 0 ? java_id : -read::integer_of(read::field(node, "osThreadId"));
      object = {.text = text(name), .identity = std::to_string(id)};
      break;
    }
    case model::Role::thread_group:
    case model::Role::module:
    case model::Role::package:
      object = {.text = text(read::field(node, "name")), .identity = json_of(node)};
      break;
    case model::Role::class_loader: {
      const read::Node type = read::field(node, "type");
      unset = read::is_null(type);
      object = {.shape = Object::Shape::class_name,
                .text = class_text(type),
                .identity = "loader " + text(read::field(node, "name"))};
      break;
    }
    case model::Role::stack_trace:
      object = {.shape = Object::Shape::lines, .text = stack_text(node)};
      unset = object.text.empty();
      if (variant == kCompared) object.identity = std::to_string(stacks_.stack(node));
      break;
    default:
      object.text = json_of(node);
      object.json = object.text;
      return keep(std::move(object));
  }
  if (detail_.json) object.json = json_of(node);
  return keep(std::move(object), unset);
}

const Value& ValueNamer::cached(const read::Node& node, Variant variant) {
  if (read::is_null(node) || over_limit_) return null_;
  // Only constants are cached by address. An inline structure has the same address as its first
  // field, so its address does not identify it.
  if (!node.pooled || node.array) return make(node, variant);
  const std::uint64_t key =
      static_cast<std::uint64_t>(node.at - node.chunk->begin()) * kVariants + variant;
  if (const auto known = by_address_.find(key); known != by_address_.end()) return *known->second;
  const Value& value = make(node, variant);
  by_address_.emplace(key, &value);
  return value;
}

const Value& ValueNamer::of(const read::Node& node, Value& scratch, bool compared) {
  if (read::is_null(node)) return null_;
  const model::Kind kind = node.array ? model::Kind::structure : node.type->kind;
  if (kind == model::Kind::structure)
    return cached(node,
                  compared && read::role_of(node) == model::Role::stack_trace ? kCompared : kPlain);
  if (kind == model::Kind::string || kind == model::Kind::character)
    return of_text(read::text_of(node, scratch_));
  if (kind == model::Kind::boolean) {
    scratch = {.kind = Value::Kind::boolean, .bits = read::truth_of(node) ? 1 : 0};
  } else if (model::is_integer(kind)) {
    scratch = integer_value(read::integer_of(node), *node.slot, node.chunk->clock());
  } else {
    scratch =
        Value::of_real(read::floating_of(node), measure_of(node.slot),
                       kind == model::Kind::float32 ? Value::Kind::float32 : Value::Kind::float64);
  }
  return scratch;
}

}  // namespace jfr::detail::query

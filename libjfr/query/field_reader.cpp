#include "query/field_reader.hpp"

#include <algorithm>
#include <array>
#include <utility>

#include "query/lists.hpp"
#include "query/query.hpp"
#include "scan/time_window.hpp"

namespace jfr::detail::query {
namespace {

using Origin = FieldMeaning::Origin;

constexpr auto kFrameFields = std::to_array<std::pair<std::string_view, Origin>>({
    {kTopClassField, Origin::top_class},
    {kCreatorField, Origin::creator},
    {kLoadedFrameField, Origin::loaded_frame},
});

bool is_wanted_frame(const read::Node& method, Origin origin) {
  std::string scratch;
  if (origin == Origin::creator)
    return read::text_of(read::field(method, "name"), scratch) != "<init>";
  const read::Node loader = read::field(read::field(method, "type"), "classLoader");
  return !read::is_null(loader) &&
         read::text_of(read::field(loader, "name"), scratch) != "bootstrap";
}

// The method of the innermost frame that `origin` asks for, or null.
read::Node pick_method(const read::Node& stack, Origin origin) {
  read::Node picked;
  read::for_each_element(read::field(stack, "frames"),
                         [&](std::size_t /*index*/, const read::Node& frame) {
                           const read::Node method = read::field(frame, "method");
                           if (is_wanted_frame(method, origin)) picked = method;
                           return read::is_null(picked);
                         });
  return picked;
}

// Returns the first of the fields "a|b" that the type has. If it has none, this returns `choices`,
// which names no field.
std::string_view first_field_of(const model::Layout& type, std::string_view choices) {
  for (const std::string_view name : split(choices, '|')) {
    if (scan::EventField(type, name).exists()) return name;
  }
  return choices;
}

Value end_time(const read::Node& event) {
  return Value::of_integer(scan::end_of(read::ticks_of(event), event.chunk->clock()),
                           Measure::instant);
}

}  // namespace

FieldMeaning::FieldMeaning(const model::Layout& type, std::string_view name) {
  if (name == kTypeField) {
    origin = Origin::type;
    return;
  }
  const auto* const frame =
      std::ranges::find(kFrameFields, name, [](auto& each) { return each.first; });
  if (frame != kFrameFields.end()) {
    origin = frame->second;
    name = model::kStackTrace;
  } else if (name.starts_with(kKeyPrefix)) {
    origin = Origin::key;
    name.remove_prefix(kKeyPrefix.size());
  } else if (name.starts_with(kFirstOfPrefix)) {
    name = first_field_of(type, name.substr(kFirstOfPrefix.size()));
  } else if (name == kEndField) {
    origin = Origin::end;
    name = model::kStartTime;
  }
  field = scan::EventField(type, name);
  const scan::FieldPath path(type, field.path());
  if (!path.exists()) return;
  const model::Slot& first = type.slots[path.first()];
  slot = &path.last();
  by_key = first.pooled && !first.array;
  if (name == "id" && origin == Origin::field && fits("jdk.ActiveSetting", type.name()) &&
      !first.pooled && !first.array && first.type != nullptr &&
      first.type->kind == model::Kind::int64)
    origin = Origin::type_id;
}

bool FieldMeaning::is_number() const {
  return is_stored() &&
         (field.kind() == scan::ValueKind::integer || field.kind() == scan::ValueKind::floating);
}

void FieldReader::start() {
  if (!by_key_.empty()) read::clear_and_shrink(by_key_);
  numbers_of_keys_.clear();
}

const Value& FieldReader::value_of(const read::Node& node, Value& scratch,
                                   ValueNamer& namer) const {
  if (meaning_.origin == Origin::field)
    return namer.of(meaning_.field.value(node), scratch, compared_);
  if (meaning_.origin == Origin::top_class)
    return namer.of(read::field(scan::top_method(node), "type"), scratch);
  return namer.of(pick_method(node, meaning_.origin), scratch);
}

const Value& FieldReader::value_of_key(const scan::Batch& batch, const scan::Column& column,
                                       std::uint64_t key, ValueNamer& namer) {
  const Value*& known = by_key_[key];
  if (known != nullptr) return *known;
  Value number;
  if (meaning_.origin != Origin::type_id) {
    known = &value_of(column.look_up(key), number, namer);
  } else if (const model::Layout* type = batch.chunk().plans().types().find(key);
             type != nullptr && type->is_event()) {
    known = &namer.of_type(*type, std::to_string(static_cast<std::int64_t>(key)));
  } else {
    number = Value::of_integer(static_cast<std::int64_t>(key));
    number.unset = true;
    known = &number;
  }
  if (known == &number) known = &numbers_of_keys_.emplace_back(std::move(number));
  return *known;
}

void FieldReader::read(const scan::Batch& batch, const scan::Column& column,
                       std::span<const std::uint32_t> rows, ValueNamer& namer) {
  cells_.resize(batch.size());
  if (is_constant()) {
    const bool is_source = meaning_.field.origin() == scan::EventField::Origin::source;
    const Value& value = meaning_.origin == Origin::type ? namer.of_type(batch.type())
                         : is_source                     ? namer.of_text(batch.chunk().place().file)
                                                         : namer.null();
    std::ranges::fill(cells_, &value);
    return;
  }
  if ((meaning_.by_key && meaning_.origin != Origin::key) || meaning_.origin == Origin::type_id) {
    for (const std::uint32_t row : rows)
      cells_[row] = &value_of_key(batch, column, column.key(row), namer);
    return;
  }
  numbers_.resize(std::max(numbers_.size(), batch.size()));
  const model::Slot& slot = *meaning_.slot;
  const bool is_integer = meaning_.is_stored() && !slot.array && !slot.pooled &&
                          model::is_integer(slot.type->kind) &&
                          path().find('.') == std::string::npos;
  if (is_integer) {
    integers_.resize(rows.size());
    column.integers(rows, integers_.data());
  }
  const std::int64_t* next_integer = integers_.data();
  for (const std::uint32_t row : rows) {
    Value& number = numbers_[row];
    cells_[row] = &number;
    if (is_integer)
      number = integer_value(*next_integer++, slot, batch.chunk().clock());
    else if (meaning_.origin == Origin::key)
      number = Value::of_integer(static_cast<std::int64_t>(column.key(row)));
    else if (meaning_.origin == Origin::end)
      number = end_time(batch.event(row));
    else
      cells_[row] = &value_of(column.value(row), number, namer);
    if (every_ != 0 && number.measure == Measure::instant) {
      const std::int64_t past = number.bits % every_;
      number.bits = format::wrapping_sub(number.bits, past < 0 ? past + every_ : past);
    }
  }
}

}  // namespace jfr::detail::query

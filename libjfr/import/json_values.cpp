#include "import/json_values.hpp"

#include <algorithm>
#include <array>
#include <limits>
#include <string>
#include <utility>

#include "base/text.hpp"
#include "read/node.hpp"
#include "read/time.hpp"

namespace jfr::detail::import {
namespace {

// An error in the form ".FIELD.FIELD: cause", or empty text if there is none.
using Cause = std::string;

// The origin lies before the first event, since a negative tick takes nine bytes.
constexpr std::int64_t kOriginLead = 60 * base::kNanosPerSecond;

using Renaming = std::pair<std::string_view, std::string_view>;
constexpr auto kMethodMembers =
    std::to_array<Renaming>({{"class", "type"}, {"method", "name"}, {"descriptor", "descriptor"}});

bool is_null(const Datum& datum) { return std::holds_alternative<std::monostate>(datum.value); }

Datum* find(Fields& fields, std::string_view name) {
  const auto found = std::ranges::find(fields, name, &Fields::value_type::first);
  return found == fields.end() ? nullptr : &found->second;
}

template <class Integer>
bool unquote(Datum& datum) {
  const std::optional<Integer> number =
      base::parse_number<Integer>(std::get<std::string>(datum.value));
  if (number) datum = *number;
  return number.has_value();
}

void from_number(model::Kind kind, Datum& datum) {
  const auto* text = std::get_if<std::string>(&datum.value);
  if (text == nullptr) return;
  if (kind == model::Kind::int64) {
    if (!unquote<std::int64_t>(datum)) unquote<std::uint64_t>(datum);
  } else if (kind == model::Kind::float32 || kind == model::Kind::float64) {
    constexpr double kInfinity = std::numeric_limits<double>::infinity();
    if (*text == "NaN")
      datum = std::numeric_limits<double>::quiet_NaN();
    else if (*text == "Infinity")
      datum = kInfinity;
    else if (*text == "-Infinity")
      datum = -kInfinity;
  }
}

// The writer wants an unsigned long's bits as an unsigned number.
void set_time(const model::Slot& slot, model::Kind kind, Datum& datum, std::int64_t amount) {
  if (slot.is_unsigned && kind == model::Kind::int64)
    datum = static_cast<std::uint64_t>(amount);
  else
    datum = amount;
}

Cause from_timespan(const model::Slot& slot, model::Kind kind, Datum& datum) {
  from_number(model::Kind::int64, datum);
  std::int64_t nanos = 0;
  if (const auto* number = std::get_if<std::int64_t>(&datum.value)) {
    nanos = *number;
  } else if (const auto* large = std::get_if<std::uint64_t>(&datum.value);
             large != nullptr && std::in_range<std::int64_t>(*large)) {
    nanos = static_cast<std::int64_t>(*large);
  } else {
    return ": a timespan is a whole number of nanoseconds that fits a long";
  }
  const bool saturated = nanos == read::kForever || nanos == read::kUnset + 1;
  const std::optional<std::int64_t> amount =
      saturated ? nanos : read::Time::of(nanos).exactly(read::per_second(slot.unit));
  if (!amount) return ": " + std::to_string(nanos) + " ns is finer than the field's unit";
  set_time(slot, kind, datum, *amount);
  return {};
}

void from_class(Datum& datum) {
  auto* dotted = std::get_if<std::string>(&datum.value);
  if (dotted == nullptr) return;
  std::string name = std::move(*dotted);
  std::ranges::replace(name, '.', '/');
  Fields fields;
  if (const std::size_t slash = name.rfind('/'); slash != std::string::npos && name[0] != '[') {
    fields.emplace_back("package", Fields{{"name", name.substr(0, slash)}});
  }
  fields.emplace_back("name", std::move(name));
  datum = std::move(fields);
}

// Moves "class", "method" and "descriptor" out of `members`.
Datum take_method(Fields& members) {
  Fields method;
  Fields others;
  for (auto& [key, value] : members) {
    const auto* names = std::ranges::find(kMethodMembers, key, &Renaming::first);
    if (names == kMethodMembers.end()) {
      others.emplace_back(std::move(key), std::move(value));
    } else if (!is_null(value)) {
      if (key == "class") from_class(value);
      method.emplace_back(names->second, std::move(value));
    }
  }
  members = std::move(others);
  if (method.empty()) return {};
  if (find(method, "descriptor") == nullptr) method.emplace_back("descriptor", "()V");
  return method;
}

void from_frame(Fields& members) {
  Datum method = take_method(members);
  for (auto& [key, value] : members) {
    if (key == "line") key = "lineNumber";
    if (key == "bci") key = "bytecodeIndex";
  }
  if (find(members, "lineNumber") == nullptr) members.emplace_back("lineNumber", -1);
  members.emplace_back("method", std::move(method));
}

class Converter {
 public:
  explicit Converter(std::optional<std::int64_t>& origin_nanos) : origin_nanos_(origin_nanos) {}

  Cause fields(const model::Layout& type, Fields& members) {
    for (auto& [name, datum] : members) {
      const std::size_t position = type.position_of(name);
      if (position == type.slots.size()) continue;
      const model::Slot& slot = type.slots[position];
      if (const Cause cause = stored(slot, slot, datum); !cause.empty())
        return ("." + name).append(cause);
    }
    return {};
  }

 private:
  // `annotated` is `slot`, or the field that holds the simple type which `slot` is in.
  Cause stored(const model::Slot& slot, const model::Slot& annotated, Datum& datum) {
    auto* elements = std::get_if<List>(&datum.value);
    if (!slot.array) return value(*slot.type, annotated, datum, slot.pooled);
    for (std::size_t i = 0; elements != nullptr && i < elements->size(); ++i) {
      const Cause cause = value(*slot.type, annotated, (*elements)[i], slot.pooled);
      if (!cause.empty()) return "[" + std::to_string(i) + "]" + cause;
    }
    return {};
  }

  Cause value(const model::Layout& type, const model::Slot& slot, Datum& datum, bool pooled) {
    if (type.kind == model::Kind::structure)
      return pooled && is_null(datum) ? "" : structure(type, slot, datum);
    if (!model::is_integer(type.kind) ||
        !(model::is_timestamp(slot.unit) || model::is_timespan(slot.unit))) {
      from_number(type.kind, datum);
      return {};
    }
    if (!is_null(datum))
      return model::is_timespan(slot.unit) ? from_timespan(slot, type.kind, datum)
                                           : timestamp(slot, type.kind, datum);
    if (type.kind == model::Kind::int64) set_time(slot, type.kind, datum, read::kUnset);
    return {};
  }

  Cause structure(const model::Layout& type, const model::Slot& slot, Datum& datum) {
    if (type.declared.simple) return stored(type.slots[0], slot, datum);
    if (type.role == model::Role::java_class) {
      from_class(datum);
      return {};
    }
    auto* members = std::get_if<Fields>(&datum.value);
    if (members == nullptr) return {};
    if (type.role == model::Role::method) {
      Datum method = take_method(*members);
      if (!members->empty())
        return "." + members->front().first + ": a method has a class, a method and a descriptor";
      datum = std::move(method);
      return {};
    }
    if (type.role == model::Role::stack_frame) {
      from_frame(*members);
      return {};
    }
    if (Datum* group = type.role == model::Role::thread ? find(*members, "group") : nullptr) {
      if (std::holds_alternative<std::string>(group->value)) *group = Fields{{"name", *group}};
    }
    return fields(type, *members);
  }

  Cause timestamp(const model::Slot& slot, model::Kind kind, Datum& datum) {
    const auto* text = std::get_if<std::string>(&datum.value);
    const std::optional<read::Time> time =
        text != nullptr ? read::parse_instant(*text) : std::nullopt;
    if (!time)
      return ": expected an ISO 8601 time with its zone, such as \"2026-01-01T12:00:00.5Z\"";
    const std::optional<std::int64_t> amount = time->exactly(read::per_second(slot.unit));
    if (!amount) {
      return slot.unit == model::Unit::timestamp_ticks
                 ? ": the time must lie in the years 1678 to 2261"
                 : ": the field keeps whole milliseconds";
    }
    if (slot.unit == model::Unit::timestamp_ticks && !origin_nanos_)
      origin_nanos_ = format::wrapping_sub(*amount, kOriginLead);
    const std::int64_t origin =
        slot.unit == model::Unit::timestamp_ticks ? origin_nanos_.value_or(0) : 0;
    set_time(slot, kind, datum, format::wrapping_sub(*amount, origin));
    return {};
  }

  std::optional<std::int64_t>& origin_nanos_;
};

}  // namespace

Status from_json_values(const model::Layout& event, Fields& values,
                        std::optional<std::int64_t>& origin_nanos) {
  // startTime is converted first, so that it sets the origin.
  const auto start = std::ranges::find(values, model::kStartTime, &Fields::value_type::first);
  if (start != values.end()) std::iter_swap(start, values.begin());
  const Cause cause = Converter(origin_nanos).fields(event, values);
  return cause.empty() ? Status() : Error{ErrorCode::invalid_value, event.name() + cause};
}

}  // namespace jfr::detail::import

// Checks each Datum against its field and encodes it.
#include "write/datum_encoder.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <string>
#include <utility>
#include <vector>

#include "format/strings.hpp"

namespace jfr::detail::write {
namespace {

// What is wrong, as ".FIELD.FIELD: cause", or empty text. Each level of the recursion adds its
// field's name as it returns.
using Cause = std::string;

constexpr int kMaxDepth = 1024;

bool is_null(const Datum& datum) { return std::holds_alternative<std::monostate>(datum.value); }

Cause mismatch(const std::string& wanted, const Datum& datum) {
  static constexpr std::array kNames = {"null",     "a boolean",  "a number",
                                        "a number", "a fraction", "a string",
                                        "an array", "an object",  "a constant"};
  return ": expected " + wanted + ", not " + kNames.at(datum.value.index());
}

template <class Integer>
Cause put_integer(const model::Layout& type, const Datum& datum, base::Buffer& out) {
  const auto put = [&](auto number) -> Cause {
    if (!std::in_range<Integer>(number)) {
      return ": " + std::to_string(number) + " is out of range for " +
             (std::is_signed_v<Integer> ? "" : "unsigned ") + type.name();
    }
    out.encode(static_cast<Integer>(number));
    return {};
  };
  if (const auto* number = std::get_if<std::int64_t>(&datum.value)) return put(*number);
  if (const auto* number = std::get_if<std::uint64_t>(&datum.value)) return put(*number);
  if (const auto* number = std::get_if<double>(&datum.value)) {
    // Past 2^53 a double no longer says which integer was meant.
    if (std::abs(*number) > 0x1p53)
      return ": the number is out of range for " + type.name() +
             ", or too large to be exact with a point or an exponent";
    if (std::trunc(*number) == *number) return put(static_cast<std::int64_t>(*number));
  }
  return mismatch("an integer", datum);
}

template <class Signed>
Cause put_integer(const model::Layout& type, bool is_unsigned, const Datum& datum,
                  base::Buffer& out) {
  return is_unsigned ? put_integer<std::make_unsigned_t<Signed>>(type, datum, out)
                     : put_integer<Signed>(type, datum, out);
}

template <class Floating>
Cause put_floating(const Datum& datum, base::Buffer& out) {
  double value = 0;
  if (const auto* fraction = std::get_if<double>(&datum.value))
    value = *fraction;
  else if (const auto* number = std::get_if<std::int64_t>(&datum.value))
    value = static_cast<double>(*number);
  else if (const auto* large = std::get_if<std::uint64_t>(&datum.value))
    value = static_cast<double>(*large);
  else
    return mismatch("a number", datum);
  const auto rounded = static_cast<Floating>(value);
  if (std::isinf(rounded) && !std::isinf(value)) return ": the number is out of range for float";
  out.encode(rounded);
  return {};
}

Cause put_character(const Datum& datum, base::Buffer& out) {
  const auto* given = std::get_if<std::string>(&datum.value);
  if (given == nullptr) return mismatch("a string of one character", datum);
  std::string_view text = *given;
  const char32_t point =
      !text.empty() && format::is_valid_utf8(text) ? format::take_code_point(text) : 0x10000;
  if (point > 0xFFFF || !text.empty()) return ": a char is one UTF-16 unit";
  out.encode(static_cast<char16_t>(point));
  return {};
}

Cause put_primitive(const model::Layout& type, bool is_unsigned, const Datum& datum,
                    base::Buffer& out) {
  switch (type.kind) {
    case model::Kind::int8:
      return put_integer<std::int8_t>(type, is_unsigned, datum, out);
    case model::Kind::int16:
      return put_integer<std::int16_t>(type, is_unsigned, datum, out);
    case model::Kind::int32:
      return put_integer<std::int32_t>(type, is_unsigned, datum, out);
    case model::Kind::int64:
      return put_integer<std::int64_t>(type, is_unsigned, datum, out);
    case model::Kind::float32:
      return put_floating<float>(datum, out);
    case model::Kind::float64:
      return put_floating<double>(datum, out);
    case model::Kind::character:
      return put_character(datum, out);
    case model::Kind::boolean: {
      const auto* truth = std::get_if<bool>(&datum.value);
      if (truth == nullptr) return mismatch("true or false", datum);
      out.encode(*truth);
      return {};
    }
    default: {
      const auto* text = std::get_if<std::string>(&datum.value);
      if (text == nullptr && !is_null(datum)) return mismatch("a string", datum);
      if (text != nullptr && !format::is_valid_utf8(*text)) return ": the text is not UTF-8";
      out.encode(text != nullptr ? Text(*text) : std::nullopt);
      return {};
    }
  }
}

// Zero, false, null and the empty array are all a zero byte.
void put_default(const model::Slot& slot, base::Buffer& out) {
  const model::Kind kind = slot.array || slot.pooled ? model::Kind::int64 : slot.type->kind;
  if (kind == model::Kind::structure) {
    for (const model::Slot& inner : slot.type->slots) put_default(inner, out);
  } else if (kind == model::Kind::float32) {
    out.encode(0.0F);
  } else if (kind == model::Kind::float64) {
    out.encode(0.0);
  } else {
    out.encode_varint(0);
  }
}

class DatumEncoder {
 public:
  explicit DatumEncoder(ConstantPools& pools) : pools_(pools) {}

  Cause fields(const model::Layout& type, const Fields& given, base::Buffer& out) {
    std::vector<const Datum*> values(type.slots.size());
    for (std::size_t i = 0; i < given.size(); ++i) {
      const auto& [name, value] = given[i];
      const bool in_place = i < values.size() && type.slots[i].name == name;
      const std::size_t position = in_place ? i : type.position_of(name);
      if (position == values.size()) return "." + name + ": " + type.name() + " has no such field";
      if (values[position] != nullptr) return "." + name + ": given twice";
      values[position] = &value;
    }
    for (std::size_t i = 0; i < values.size(); ++i) {
      if (values[i] == nullptr) {
        if (i == 0 && type.is_event())
          out.encode(kNow);
        else
          put_default(type.slots[i], out);
      } else if (const Cause cause = slot(type.slots[i], *values[i], out); !cause.empty()) {
        return "." + std::string(type.slots[i].name) + cause;
      }
    }
    return {};
  }

  Cause intern(const model::Layout& type, const Datum& datum, Key& key) {
    key = 0;
    if (is_null(datum)) return {};
    if (const auto* constant = std::get_if<Datum::Constant>(&datum.value)) {
      key = constant->key;
      if (constant->type == type.name()) return {};
      if (!type.declared.simple) return ": expected a " + type.name() + ", not a " + constant->type;
    }
    if (depth_ == kMaxDepth) return ": constants are nested too deeply";
    base::Buffer encoded;
    ++depth_;
    Cause cause = value(type, false, datum, encoded);
    --depth_;
    if (!cause.empty()) return cause;
    const Result<Key> interned = pools_.intern(type, encoded.bytes());
    if (!interned) return interned.error().message.substr(type.name().size());
    key = *interned;
    return {};
  }

 private:
  Cause value(const model::Layout& type, bool is_unsigned, const Datum& datum, base::Buffer& out) {
    if (type.kind != model::Kind::structure) return put_primitive(type, is_unsigned, datum, out);
    if (type.declared.simple) return slot(type.slots[0], datum, out);
    const auto* given = std::get_if<Fields>(&datum.value);
    return given != nullptr ? fields(type, *given, out)
                            : mismatch("the fields of " + type.name(), datum);
  }

  Cause element(const model::Slot& slot, const Datum& datum, base::Buffer& out) {
    if (!slot.pooled) return value(*slot.type, slot.is_unsigned, datum, out);
    Key key = 0;
    Cause cause = intern(*slot.type, datum, key);
    out.encode_varint(key);
    return cause;
  }

  Cause slot(const model::Slot& slot, const Datum& datum, base::Buffer& out) {
    if (!slot.array) return element(slot, datum, out);
    const auto* elements = std::get_if<List>(&datum.value);
    if (elements == nullptr) return mismatch("an array", datum);
    out.encode_varint(elements->size());
    for (std::size_t i = 0; i < elements->size(); ++i) {
      const Cause cause = element(slot, (*elements)[i], out);
      if (!cause.empty()) return "[" + std::to_string(i) + "]" + cause;
    }
    return {};
  }

  ConstantPools& pools_;
  int depth_ = 0;
};

}  // namespace

const model::Layout& shape_for(const model::Layout& first, const Fields& fields) {
  const model::Layout* best = &first;
  if (first.namesake == nullptr) return *best;
  int best_fit = 0;
  for (const model::Layout* type = &first; type != nullptr; type = type->namesake) {
    const auto has = [&](const auto& field) {
      return type->position_of(field.first) < type->slots.size();
    };
    if (!std::ranges::all_of(fields, has)) continue;
    if (std::ranges::equal(fields, type->slots, {}, &Fields::value_type::first, &model::Slot::name))
      return *type;
    const int fit = fields.size() == type->slots.size() ? 2 : 1;
    if (fit > best_fit) best = type;
    best_fit = std::max(fit, best_fit);
  }
  return *best;
}

Status encode_fields(const model::Layout& type, const Fields& fields, ConstantPools& pools,
                     base::Buffer& out) {
  const Cause cause = DatumEncoder(pools).fields(type, fields, out);
  return cause.empty() ? Status() : Error{ErrorCode::invalid_value, type.name() + cause};
}

Result<Key> intern_datum(const model::Layout& type, const Datum& value, ConstantPools& pools) {
  Key key = 0;
  const Cause cause = DatumEncoder(pools).intern(type, value, key);
  if (!cause.empty()) return Error{ErrorCode::invalid_value, type.name() + cause};
  return key;
}

}  // namespace jfr::detail::write

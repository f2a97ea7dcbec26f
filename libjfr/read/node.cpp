#include "read/node.hpp"

#include <algorithm>
#include <bit>

#include "format/strings.hpp"

namespace jfr::detail::read {
namespace {

// Simple types and pooled strings can lead to each other for ever.
constexpr int kMaxIndirections = 64;

template <class Signed>
std::int64_t extend(std::uint64_t bits, bool is_unsigned) {
  if (is_unsigned)
    return static_cast<std::int64_t>(static_cast<std::make_unsigned_t<Signed>>(bits));
  return static_cast<Signed>(bits);  // NOLINT(bugprone-signed-char-misuse): Java's byte is signed
}

}  // namespace

// It takes and keeps the parts apart, since copying a Node that was just written stalls.
Node resolve(const Chunk& chunk, const model::Slot* slot, const model::Layout* type,
             const std::uint8_t* at, bool pooled) {
  std::uint64_t key = 0;
  bool array = false;
  bool is_reference = pooled;
  for (int step = 0; at != nullptr && !array; ++step) {
    format::Cursor cursor(at, chunk.end());
    if (step == kMaxIndirections) {
      at = nullptr;
    } else if (is_reference) {
      key = cursor.varint();
      at = chunk.pools().find(*type, key);
      pooled = true;
      is_reference = false;
    } else if (type->kind == model::Kind::string) {
      const auto form = static_cast<wire::StringForm>(cursor.byte());
      if (form != wire::StringForm::null && form != wire::StringForm::pooled) break;
      at = form == wire::StringForm::null ? nullptr : cursor.at();
      is_reference = true;
    } else if (type->declared.simple && type->slots.size() == 1) {
      const model::Slot& inner = type->slots[0];
      type = inner.type;
      pooled = is_reference = inner.pooled;
      array = inner.array;
    } else {
      break;
    }
  }
  return {&chunk, slot, type, at, key, array, pooled};
}

Node field_at(const Node& parent, std::size_t position) {
  const std::vector<model::Slot>& slots = parent.type->slots;
  if (position >= slots.size()) return {};
  format::Cursor cursor = cursor_at(parent);
  for (std::size_t i = 0; i < position; ++i) parent.chunk->plans().skip_slot(slots[i], cursor);
  return node_at(*parent.chunk, slots[position], cursor.at(), slots[position].array);
}

std::int64_t integer_of(const Node& node) {
  if (is_null(node) || node.array) return 0;
  format::Cursor cursor = cursor_at(node);
  switch (node.type->kind) {
    case model::Kind::int64:
      return static_cast<std::int64_t>(cursor.varint());
    case model::Kind::int32:
      return extend<std::int32_t>(cursor.varint(), is_unsigned(node));
    case model::Kind::int16:
      return extend<std::int16_t>(cursor.varint(), is_unsigned(node));
    case model::Kind::int8:
      return extend<std::int8_t>(cursor.byte(), is_unsigned(node));
    case model::Kind::character:
      return static_cast<char16_t>(cursor.varint());
    default:
      return 0;
  }
}

double floating_of(const Node& node) {
  if (is_a(node, model::Kind::float32))
    return std::bit_cast<float>(cursor_at(node).big_endian<std::uint32_t>());
  if (is_a(node, model::Kind::float64))
    return std::bit_cast<double>(cursor_at(node).big_endian<std::uint64_t>());
  const std::int64_t integer = integer_of(node);
  return is_unsigned(node) ? static_cast<double>(static_cast<std::uint64_t>(integer))
                           : static_cast<double>(integer);
}

std::string_view text_of(const Node& node, std::string& scratch) {
  if (is_a(node, model::Kind::string)) {
    format::Cursor cursor = cursor_at(node);
    return format::read_string(cursor, scratch);
  }
  scratch.clear();
  if (is_a(node, model::Kind::character))
    format::append_code_point(scratch, static_cast<char32_t>(integer_of(node)));
  return scratch;
}

std::string class_name_of(const Node& type) {
  std::string scratch;
  std::string name(text_of(field(type, "name"), scratch));
  std::ranges::replace(name, '/', '.');
  return name;
}

std::int64_t per_second(model::Unit unit) {
  switch (unit) {
    case model::Unit::seconds:
      return 1;
    case model::Unit::timestamp_millis:
    case model::Unit::millis:
      return 1'000;
    case model::Unit::micros:
      return 1'000'000;
    default:
      return base::kNanosPerSecond;
  }
}

Time time_of(std::int64_t amount, model::Unit unit, const format::TickClock& clock) {
  if (unit == model::Unit::timestamp_ticks) return Time::of(clock.time(amount));
  if (unit == model::Unit::ticks) return Time::of(clock.span(amount));
  return Time::of(amount, per_second(unit));
}

EventTicks ticks_of(const Node& event) {
  const Plans::EventFields& fields = event.chunk->plans().event_fields(*event.type);
  const Node start = field_at(event, fields.start_time);
  return {.start = is_null(start) ? event.chunk->header().start_ticks : integer_of(start),
          .duration = integer_of(field_at(event, fields.duration))};
}

}  // namespace jfr::detail::read

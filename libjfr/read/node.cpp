#include "read/node.hpp"

#include <algorithm>
#include <bit>
#include <optional>

#include "format/strings.hpp"

namespace jfr::detail::read {
namespace {

// Follows references, simple types and pooled strings from `at`. It keeps the members of a Node in
// separate variables, because copying a Node that was just written stalls the processor.
[[gnu::always_inline]] inline Node follow(const Chunk& chunk, const model::Slot* slot,
                                          const model::Layout* type, const std::uint8_t* at,
                                          bool is_reference,
                                          std::optional<std::uint64_t> known_key) {
  std::uint64_t key = known_key.value_or(0);
  bool pooled = is_reference || known_key.has_value();
  bool array = false;
  for (int step = known_key ? 1 : 0; at != nullptr && !array; ++step) {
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
    } else if (is_wrapper(*type)) {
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

}  // namespace

Node resolve(const Chunk& chunk, const model::Slot* slot, const model::Layout* type,
             const std::uint8_t* at, bool pooled) {
  return follow(chunk, slot, type, at, pooled, std::nullopt);
}

Node constant_at(const Chunk& chunk, const model::Slot& slot, std::uint64_t key) {
  return follow(chunk, &slot, slot.type, chunk.pools().find(*slot.type, key), false, key);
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
  const model::Kind kind = node.type->kind;
  if (kind < model::Kind::int8 || kind > model::Kind::int64) return 0;
  return integer_from(kind == model::Kind::int8 ? cursor.byte() : cursor.varint(), kind,
                      is_unsigned(node));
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

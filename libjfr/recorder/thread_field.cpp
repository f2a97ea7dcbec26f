#include "recorder/thread_field.hpp"

#include <algorithm>
#include <array>
#include <cstring>
#include <span>

#include <jfr/carry.hpp>

#include "format/cursor.hpp"

namespace jfr::detail::recorder {
namespace {

constexpr std::size_t kLargestShortRecord = 0x7f;
constexpr std::size_t kCopyBlock = 16;

// The encoding of wire::kEmittingThread.
static_assert(wire::kEmittingThread >> 7 == UINT64_MAX >> 7);
constexpr std::array<std::uint8_t, wire::kMaxVarintSize> kEmittingThreadBytes = {
    wire::kEmittingThread % 256 | 0x80, 0xff, 0xff, 0xff, 0xff, 0xff, 0xff, 0xff, 0xff};

// For so few bytes, a call of memcpy costs more than the copy. It may read up to `limit`, and write
// a block too many.
std::uint8_t* copy_few(const std::uint8_t* begin, const std::uint8_t* end,
                       const std::uint8_t* limit, std::uint8_t* out) {
  if (limit - end < std::ptrdiff_t{kCopyBlock}) return std::copy(begin, end, out);
  std::memcpy(out, begin, kCopyBlock);
  if (end - begin > std::ptrdiff_t{kCopyBlock})
    std::copy(begin + kCopyBlock, end, out + kCopyBlock);
  return out + (end - begin);
}

bool is_final_field(const model::Slot& slot) {
  return !slot.pooled && is_final_as_emitted(*slot.type);
}

bool is_varint(const model::Slot& slot) {
  return !slot.pooled && !slot.array && model::is_integer(slot.type->kind) &&
         slot.type->kind != model::Kind::int8;
}

bool starts_with(std::span<const model::Slot> slots, model::Role role) {
  return !slots.empty() && slots[0].pooled && !slots[0].array && slots[0].type->role == role;
}

}  // namespace

bool is_final_as_emitted(const model::Layout& type) {
  if (type.kind != model::Kind::structure) return type.kind != model::Kind::string;
  return std::ranges::all_of(type.slots, is_final_field);
}

void ThreadFields::add(const model::Layout& event) {
  std::span<const model::Slot> rest(std::ranges::find_if_not(event.slots, is_varint),
                                    event.slots.end());
  const std::size_t integers = 1 + event.slots.size() - rest.size();
  if (integers > kLargestShortRecord || !starts_with(rest, model::Role::thread)) return;
  const bool has_stack = starts_with(rest.subspan(1), model::Role::stack_trace);
  rest = rest.subspan(has_stack ? 2 : 1);
  if (std::ranges::all_of(rest, is_final_field))
    places_[event.id] = {static_cast<std::uint8_t>(integers), has_stack};
}

const std::uint8_t* ThreadFields::find_in(const std::uint8_t* record) const {
  const Place place = places_[id_of_short_record(record)];
  if (place.integers_before == 0) return nullptr;
  format::Cursor fields(record + 1, record + record[0]);
  for (std::size_t left = place.integers_before; left > 0; --left) fields.varint();
  const std::uint8_t* const thread = fields.at();
  const bool fits = fields.remaining() >= wire::kMaxVarintSize + (place.precedes_stack ? 1 : 0) &&
                    fields.ok() &&
                    std::memcmp(thread, kEmittingThreadBytes.data(), wire::kMaxVarintSize) == 0 &&
                    (!place.precedes_stack || thread[wire::kMaxVarintSize] == 0);
  return fits ? thread : nullptr;
}

[[gnu::flatten]] ThreadFields::Run ThreadFields::copy(const std::uint8_t* begin,
                                                      const std::uint8_t* limit, std::uint64_t key,
                                                      base::Buffer& out) const {
  const std::uint8_t* record = begin;
  std::uint64_t events = 0;
  for (; record < limit; record += record[0], ++events) {
    const std::uint8_t* const thread = find_in(record);
    if (thread == nullptr) break;
    // The reserved key has the longest form of an integer, so the record cannot grow.
    std::uint8_t* const start = out.room(kLargestShortRecord + kCopyBlock);
    std::uint8_t* end = wire::put_varint(copy_few(record, thread, limit, start), key);
    end = copy_few(thread + wire::kMaxVarintSize, record + record[0], limit, end);
    *start = static_cast<std::uint8_t>(end - start);
    out.commit(end);
  }
  return {static_cast<std::size_t>(record - begin), events};
}

}  // namespace jfr::detail::recorder

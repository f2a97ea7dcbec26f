#include "rewrite/output_pools.hpp"

#include <algorithm>
#include <span>
#include <string>

namespace jfr::detail::rewrite {
namespace {

// Above this many constants, all are forgotten at the end of a chunk, and get new keys if they come
// again.
constexpr std::size_t kMaxKnownConstants = 250'000;

template <class T>
T held_or_zero(const Datum& datum) {
  const T* held = std::get_if<T>(&datum.value);
  return held != nullptr ? *held : T();
}

}  // namespace

std::uint64_t OutputPools::intern(const model::Layout& type, base::Bytes value,
                                  std::uint64_t source_key) {
  // Two class loaders stay distinct even if they have the same class and name.
  const std::uint64_t identity = type.role == model::Role::class_loader ? source_key << 32 : 0;
  const auto [entry, added] = known_.try_emplace(fingerprint(value, type.id ^ identity));
  Known& known = entry.value();
  if (known.chunk == chunk_) return known.key;
  Pool& pool = pools_[type.id];
  if (added && type.role != model::Role::frame_type) {
    known.key = pool.next_key++;
  } else if (added) {
    const bool kept = source_key < kKeptKeys && pool.kept_keys.insert(source_key).second;
    known.key = kept ? source_key : kKeptKeys + pool.next_key++;
  }
  known.chunk = chunk_;
  ++pool.count;
  pool.entries.encode_varint(known.key);
  pool.entries.append(value);
  size_ += format::varint_size(known.key) + value.size();
  return known.key;
}

void OutputPools::make(const model::Slot& slot, const Datum& value, base::Buffer& out,
                       std::size_t depth) {
  std::span<const Datum> elements(&value, 1);
  if (slot.array) {
    const List* list = std::get_if<List>(&value.value);
    elements = list != nullptr ? *list : std::span<const Datum>();
    out.encode_varint(elements.size());
  }
  for (const Datum& element : elements) {
    if (slot.pooled)
      out.encode_varint(make_constant(*slot.type, element, out, depth));
    else
      make_value(*slot.type, element, out, depth);
  }
}

std::uint64_t OutputPools::make_constant(const model::Layout& type, const Datum& value,
                                         base::Buffer& scratch, std::size_t depth) {
  // The depth is limited because simple types can wrap each other without end.
  if (std::holds_alternative<std::monostate>(value.value) || depth > model::kMaxInlineDepth ||
      !type.defect.empty())
    return null_key(type);
  const std::size_t start = scratch.size();
  make_value(type, value, scratch, depth + 1);
  const std::uint64_t key = intern(type, scratch.bytes().subspan(start));
  scratch.truncate(start);
  return key;
}

void OutputPools::make_value(const model::Layout& type, const Datum& value, base::Buffer& out,
                             std::size_t depth) {
  const auto* members = std::get_if<Fields>(&value.value);
  const auto* text = std::get_if<std::string>(&value.value);
  const Datum none;
  switch (type.kind) {
    case model::Kind::structure:
      for (const model::Slot& slot : type.slots) {
        const Datum* member = type.declared.simple && members == nullptr ? &value : &none;
        for (std::size_t i = 0; members != nullptr && i < members->size(); ++i) {
          if ((*members)[i].first == slot.name) member = &(*members)[i].second;
        }
        make(slot, *member, out, depth);
      }
      break;
    case model::Kind::string:
      out.encode(text != nullptr ? Text(*text) : Text());
      break;
    case model::Kind::boolean:
      out.encode(held_or_zero<bool>(value));
      break;
    case model::Kind::int8:
      out.encode(static_cast<std::int8_t>(held_or_zero<std::int64_t>(value)));
      break;
    case model::Kind::float32:
      out.encode(0.0F);
      break;
    case model::Kind::float64:
      out.encode(0.0);
      break;
    default:
      out.encode(held_or_zero<std::int64_t>(value));
  }
}

void OutputPools::write_checkpoint(std::int64_t ticks, base::Buffer& out) {
  const auto used =
      std::ranges::count_if(pools_, [](const auto& pool) { return pool.second.count > 0; });
  base::Buffer payload;
  format::CheckpointHead{.start_ticks = ticks,
                         .kind = format::kFlushCheckpoint,
                         .pools = static_cast<std::size_t>(used)}
      .write(payload);
  for (auto& [id, pool] : pools_) {
    if (pool.count == 0) continue;
    payload.encode_varint(id);
    payload.encode_varint(std::exchange(pool.count, 0));
    payload.append(std::exchange(pool.entries, base::Buffer()).bytes());
  }
  format::append_record(out, format::kCheckpointRecord, payload.bytes());
  size_ = 0;
  ++chunk_;
  if (known_.size() > kMaxKnownConstants) known_.clear();
}

}  // namespace jfr::detail::rewrite

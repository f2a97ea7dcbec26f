// Interns constants, checks the references in encoded values, and writes the pools that a chunk
// needs.
#include "write/constant_pools.hpp"

#include "format/strings.hpp"

namespace jfr::detail::write {
namespace {

// The estimated bytes of an entry, its node in the map and the allocator's overhead.
constexpr std::size_t kEntryOverhead = 128;

Status verdict(const model::Layout& type, const std::string& cause, const format::Cursor& cursor) {
  if (!cause.empty()) return Error{ErrorCode::invalid_value, type.name() + cause};
  if (cursor.ok() && cursor.remaining() == 0) return {};
  return Error{ErrorCode::invalid_value,
               type.name() + ": the value does not match the declared type"};
}

}  // namespace

ConstantPools::Pool& ConstantPools::pool_of(const model::Layout& type) {
  if (type.index >= pools_.size()) pools_.resize(type.index + 1);
  Pool& pool = pools_[type.index];
  pool.type = &type;
  return pool;
}

ConstantPools::Entry* ConstantPools::find(const model::Layout& type, Key key) {
  Pool& pool = pool_of(type);
  const Key position = key - pool.first_key;
  return position < pool.entries.size() ? &pool.entries[position] : nullptr;
}

std::string ConstantPools::walk_value(const model::Layout& type, format::Cursor& cursor) {
  switch (type.kind) {
    case model::Kind::structure:
      return walk_fields(type, 0, cursor);
    case model::Kind::boolean:
    case model::Kind::int8:
      cursor.take(1);
      break;
    case model::Kind::float32:
      cursor.take(4);
      break;
    case model::Kind::float64:
      cursor.take(8);
      break;
    case model::Kind::string:
      if (static_cast<wire::StringForm>(cursor.byte()) == wire::StringForm::utf8 &&
          !format::is_valid_utf8(base::as_text(cursor.take(cursor.count())))) {
        return ": the text is not UTF-8";
      }
      break;
    default:
      cursor.varint();
  }
  return {};
}

std::string ConstantPools::walk_slot(const model::Slot& slot, format::Cursor& cursor) {
  for (std::size_t left = slot.array ? cursor.count() : 1; left > 0; --left) {
    if (!slot.pooled) {
      if (std::string cause = walk_value(*slot.type, cursor); !cause.empty()) return cause;
    } else if (const Key key = cursor.varint(); key != 0) {
      if (find(*slot.type, key) == nullptr) {
        return ": this writer has no " + slot.type->name() + " with the key " + std::to_string(key);
      }
      references_.push_back({slot.type, key});
    }
  }
  return {};
}

std::string ConstantPools::walk_fields(const model::Layout& type, std::size_t first,
                                       format::Cursor& cursor) {
  for (const model::Slot& slot : std::span(type.slots).subspan(first)) {
    const std::string cause = walk_slot(slot, cursor);
    if (!cause.empty()) return "." + std::string(slot.name) + cause;
  }
  return {};
}

bool ConstantPools::has_sound_descriptor(const model::Layout& method, base::Bytes value) {
  const std::size_t position = method.position_of("descriptor");
  if (position == method.slots.size()) return true;
  format::Cursor cursor(value);
  for (std::size_t i = 0; i < position; ++i) walk_slot(method.slots[i], cursor);
  if (const model::Slot& slot = method.slots[position]; slot.pooled) {
    const Entry* symbol = find(*slot.type, cursor.varint());
    if (symbol == nullptr) return false;
    cursor = format::Cursor(base::as_bytes(symbol->bytes));
  }
  std::string scratch;
  return model::is_method_descriptor(format::read_string(cursor, scratch));
}

Result<Key> ConstantPools::intern(const model::Layout& type, base::Bytes value) {
  Pool& pool = pool_of(type);
  if (const auto found = pool.keys.find(base::as_text(value)); found != pool.keys.end()) {
    return found->second;
  }
  format::Cursor cursor(value);
  references_.clear();
  if (const Status sound = verdict(type, walk_value(type, cursor), cursor); !sound)
    return sound.error();
  if (type.role == model::Role::method && !has_sound_descriptor(type, value)) {
    return Error{ErrorCode::invalid_value,
                 type.name() + ".descriptor: it needs both parentheses, as in \"(I)V\""};
  }
  const Key key = pool.first_key + pool.entries.size();
  pool.entries.push_back({std::string(base::as_text(value))});
  pool.keys.emplace(pool.entries.back().bytes, key);
  memory_ += value.size() + kEntryOverhead;
  return key;
}

Status ConstantPools::use(const model::Layout& type, std::size_t first, base::Bytes fields) {
  format::Cursor cursor(fields);
  references_.clear();
  if (Status sound = verdict(type, walk_fields(type, first, cursor), cursor); !sound) return sound;
  while (!references_.empty()) {
    const auto [constant_type, key] = references_.back();
    references_.pop_back();
    Entry& entry = *find(*constant_type, key);
    if (entry.chunk == chunk_) continue;
    entry.chunk = chunk_;

    Pool& pool = pool_of(*constant_type);
    if (pool.pending_count == 0) pending_pools_.push_back(&pool);
    ++pool.pending_count;
    pool.pending.encode_varint(key);
    pool.pending.append(entry.bytes);
    pending_size_ += format::varint_size(key) + entry.bytes.size();
    if (constant_type->has_references) {
      format::Cursor inner(base::as_bytes(entry.bytes));
      walk_value(*constant_type, inner);
    }
  }
  return {};
}

void ConstantPools::write_pending(base::Buffer& out) {
  for (const Pool* pool : pending_pools_) {
    out.encode_varint(pool->type->id);
    out.encode_varint(pool->pending_count);
    out.append(pool->pending.bytes());
  }
  drop_pending();
}

void ConstantPools::drop_pending() {
  for (Pool* pool : pending_pools_) {
    pool->pending = base::Buffer();
    pool->pending_count = 0;
  }
  pending_pools_.clear();
  pending_size_ = 0;
}

void ConstantPools::start_chunk() {
  drop_pending();
  ++chunk_;
}

void ConstantPools::forget() {
  for (Pool& pool : pools_) {
    pool.first_key += pool.entries.size();
    decltype(pool.keys)().swap(pool.keys);
    pool.entries.clear();
  }
  memory_ = 0;
}

}  // namespace jfr::detail::write

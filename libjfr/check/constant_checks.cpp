#include "check/constant_checks.hpp"

#include <fmt/format.h>

#include "check/comparison.hpp"
#include "check/value_checks.hpp"
#include "model/declare.hpp"

namespace jfr::detail::check {
namespace {

// The JDK stores a new copy of the header under the same key at each flush. No event refers to it.
bool is_header_copy(const model::Layout& type) { return type.name() == "jdk.types.ChunkHeader"; }

class ConstantChecks {
 public:
  ConstantChecks(const read::ChunkPtr& chunk, Findings& findings)
      : chunk_(*chunk),
        types_(chunk->plans().types()),
        findings_(findings),
        values_(*chunk, findings, ValueChecks::References::followed),
        comparison_(*chunk),
        result_{.chunk = chunk, .constants = {}} {
    result_.constants.resize(chunk_.pools().size());
  }

  CheckedChunk run() {
    if (chunk_.pools().overflowed()) {
      findings_.add({"limit", "constants"}, {chunk_.place()},
                    "the chunk has more than {} constants (the limit \"constants\")",
                    chunk_.limits().constants);
    }
    const std::uint8_t* at = chunk_.first_record();
    while (const std::optional<format::Record> record = format::read_record(at, chunk_.end())) {
      __builtin_prefetch(at + std::min<std::ptrdiff_t>(chunk_.end() - at, 2048));
      if (record->type == format::kCheckpointRecord) checkpoint(format::Record(*record));
      at = record->end;
    }
    if (at != chunk_.end()) {
      findings_.add({"record-size"}, where(at),
                    "a record has the size {}, with {} bytes left in the chunk",
                    format::Cursor(at, chunk_.end()).varint(), chunk_.end() - at);
    } else if (last_checkpoint_ == 0) {
      findings_.add({"checkpoint-chain", "header"}, {chunk_.place()},
                    "the chunk has no checkpoint");
    } else if (last_checkpoint_ != chunk_.header().checkpoint_offset) {
      findings_.add({"checkpoint-chain", "header"}, {chunk_.place()},
                    "the header says {}, and the last checkpoint is at {}",
                    chunk_.header().checkpoint_offset, last_checkpoint_);
    }
    return std::move(result_);
  }

 private:
  Findings::Where where(const std::uint8_t* at) const { return Findings::in(chunk_, at); }

  void checkpoint(const format::Record& record) {
    format::Cursor cursor = record.cursor();
    const format::CheckpointHead head = format::CheckpointHead::read(cursor);
    const Findings::Where here = where(record.begin);
    const std::int64_t distance =
        last_checkpoint_ == 0 ? 0 : -static_cast<std::int64_t>(here.offset - last_checkpoint_);
    if (head.previous != distance)
      findings_.add({"checkpoint-chain"}, here,
                    "the link to the previous checkpoint is {}, and should be {}", head.previous,
                    distance);
    last_checkpoint_ = here.offset;

    for (std::size_t left = head.pools; left > 0 && cursor.ok(); --left) {
      if (!pool(cursor)) return;
    }
    if (!cursor.ok())
      findings_.add({rule_for(cursor.fault(), "checkpoint-size")}, here, "a checkpoint {}",
                    format::describe(cursor.fault()));
    else if (cursor.remaining() > 0)
      findings_.add({"checkpoint-size"}, here, "{} bytes follow a checkpoint's last pool",
                    cursor.remaining());
  }

  // Checks one pool. Returns false after reporting that the rest of the checkpoint cannot be found.
  bool pool(format::Cursor& cursor) {
    const Findings::Where here = where(cursor.at());
    const format::TypeId id = cursor.varint();
    const std::size_t count = cursor.count();
    const model::Layout* type = types_.find(id);
    if (!cursor.ok()) return true;
    if (type != nullptr && (type->is_event() || type->kind < model::Kind::string)) type = nullptr;
    if (type == nullptr)
      findings_.add({"undefined-type", "pool"}, here,
                    "a pool has the type id {}, which is no structure's or string's", id);
    if (count == 0 && type != nullptr)
      findings_.add({"empty-pool", type->name()}, here, "the pool of {} has no entries",
                    type->name());
    if (type == nullptr || !type->defect.empty()) return count == 0;
    for (std::size_t left = count; left > 0; --left) {
      const std::uint8_t* const at = cursor.at();
      entry(*type, cursor);
      if (cursor.ok()) continue;
      findings_.add({rule_for(cursor.fault(), "checkpoint-size"), type->name()}, where(at),
                    "a constant of {} {}", type->name(), format::describe(cursor.fault()));
      return false;
    }
    return true;
  }

  void entry(const model::Layout& type, format::Cursor& cursor) {
    const std::uint64_t key = cursor.varint();
    const std::uint8_t* const value = cursor.at();
    const std::uint32_t number = chunk_.pools().number_of(type, key);
    if (number != read::PoolIndex::kNone && chunk_.pools().value(number) == value) {
      values_.constant(type, number, cursor);
      result_.constants[number] = {&type, key, {value, cursor.at()}};
      return;
    }
    // Readers use only the first definition of a key, so the references in a repeat are not
    // checked.
    chunk_.plans().skip_value(type, cursor);
    if (!cursor.ok() || number == read::PoolIndex::kNone ||
        base::as_text(result_.constants[number].value) == base::as_text({value, cursor.at()}))
      return;
    if (is_header_copy(type)) return;
    const read::Node first = constant_node(chunk_, type, chunk_.pools().value(number));
    if (comparison_.between(first, constant_node(chunk_, type, value)) != Difference::none)
      findings_.add({"key-conflict", type.name()}, where(value),
                    "the {} with the key {} is defined again, differently", type.name(), key);
  }

  const read::Chunk& chunk_;
  const model::TypeTable& types_;
  Findings& findings_;
  ValueChecks values_;
  Comparison comparison_;
  std::uint64_t last_checkpoint_ = 0;
  CheckedChunk result_;
};

}  // namespace

CheckedChunk check_constants(const read::ChunkPtr& chunk, Findings& findings) {
  return ConstantChecks(chunk, findings).run();
}

void check_keys(const CheckedChunk& previous, const CheckedChunk& current, Findings& findings) {
  const read::Chunk& before = *previous.chunk;
  const read::Chunk& chunk = *current.chunk;
  Comparison comparison(chunk);
  const model::Layout* type = nullptr;
  const model::Layout* old_type = nullptr;
  bool alike = false;
  for (const CheckedChunk::Constant& constant : current.constants) {
    if (constant.type == nullptr) continue;  // it lies behind a record with a bad size
    if (constant.type != type) {
      type = constant.type;
      old_type = is_header_copy(*type) ? nullptr : before.plans().types().find(type->id);
      alike = old_type == type || (old_type != nullptr && old_type->name() == type->name() &&
                                   model::same_encoding(old_type->declared, type->declared));
    }
    const std::uint32_t number = old_type != nullptr
                                     ? before.pools().number_of(*old_type, constant.key)
                                     : read::PoolIndex::kNone;
    // If the bytes are equal, any difference lies in a constant that both refer to, and is reported
    // for that.
    if (number == read::PoolIndex::kNone ||
        (alike && base::as_text(previous.constants[number].value) == base::as_text(constant.value)))
      continue;
    const Difference difference =
        comparison.between(constant_node(before, *old_type, before.pools().value(number)),
                           constant_node(chunk, *type, constant.value.data()));
    if (difference == Difference::none) continue;
    findings.add({"key-reused", type->name(),
                  difference == Difference::real ? Severity::error : Severity::warning},
                 Findings::in(chunk, constant.value.data()),
                 "the {} with the key {} has another value than in the previous chunk",
                 type->name(), constant.key);
  }
}

}  // namespace jfr::detail::check

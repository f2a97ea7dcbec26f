#include "check/record_checks.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "check/comparison.hpp"
#include "check/value_checks.hpp"
#include "model/declare.hpp"
#include "read/sample_events.hpp"

namespace jfr::detail {
namespace {

RuleId rule_for(Fault fault, RuleId for_overrun) {
  if (fault == Fault::count) return "count-exceeds-data";
  return fault == Fault::string_form ? RuleId("string-encoding") : for_overrun;
}

class RecordChecks {
 public:
  RecordChecks(const ChunkPtr& chunk, Findings& findings)
      : chunk_(*chunk),
        types_(chunk->plans().types()),
        findings_(findings),
        values_(*chunk, findings),
        comparison_(*chunk),
        events_(types_.layouts().size()),
        result_{.chunk = chunk, .constants = {}, .census = {}} {
    result_.constants.resize(chunk_.pools().size());
  }

  CheckedChunk run() {
    if (chunk_.pools().overflowed()) {
      findings_.add({"limit", "constants"}, {chunk_.place()},
                    "the chunk has more than {} constants (the limit \"constants\")",
                    chunk_.limits().constants);
    }
    const std::uint8_t* at = chunk_.first_record();
    while (const std::optional<Record> record = read_record(at, chunk_.end())) {
      if (record->type == kCheckpointRecord)
        checkpoint(*record);
      else if (record->type != kMetadataRecord)
        event(*record);
      at = record->end;
    }
    if (at != chunk_.end()) {
      findings_.add({"record-size"}, where(at),
                    "a record has the size {}, with {} bytes left in the chunk",
                    Cursor(at, chunk_.end()).varint(), chunk_.end() - at);
    } else if (last_checkpoint_ == 0) {
      findings_.add({"checkpoint-chain", "header"}, {chunk_.place()},
                    "the chunk has no checkpoint");
    } else if (last_checkpoint_ != chunk_.header().checkpoint_offset) {
      findings_.add({"checkpoint-chain", "header"}, {chunk_.place()},
                    "the header says {}, and the last checkpoint is at {}",
                    chunk_.header().checkpoint_offset, last_checkpoint_);
    }
    for (const Layout& type : types_.layouts()) {
      if (events_[type.index].count > 0)
        result_.census.events[type.name()] += events_[type.index].count;
    }
    return std::move(result_);
  }

 private:
  struct EventType {
    std::uint64_t count = 0;
    const Slot* array = nullptr;
    bool timed = false;
    bool is_sample = false;
    const char* lost_field = nullptr;
  };

  Findings::Where where(const std::uint8_t* at) const {
    return {chunk_.place(), static_cast<std::uint64_t>(at - chunk_.begin())};
  }

  void checkpoint(const Record& record) {
    Cursor cursor = record.cursor();
    const CheckpointHead head = CheckpointHead::read(cursor);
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
                    describe(cursor.fault()));
    else if (cursor.remaining() > 0)
      findings_.add({"checkpoint-size"}, here, "{} bytes follow a checkpoint's last pool",
                    cursor.remaining());
  }

  // False if it has reported that the rest of the checkpoint cannot be found.
  bool pool(Cursor& cursor) {
    const Findings::Where here = where(cursor.at());
    const TypeId id = cursor.varint();
    const std::size_t count = cursor.count();
    const Layout* type = types_.find(id);
    if (!cursor.ok()) return true;
    if (type != nullptr && type->is_event()) type = nullptr;
    if (type == nullptr)
      findings_.add({"undefined-type", "pool"}, here,
                    "a pool has the type id {}, which is no value type's", id);
    if (count == 0 && type != nullptr)
      findings_.add({"empty-pool", type->name()}, here, "the pool of {} has no entries",
                    type->name());
    if (type == nullptr || !type->defect.empty()) return count == 0;
    for (std::size_t left = count; left > 0; --left) {
      const std::uint8_t* const at = cursor.at();
      entry(*type, cursor);
      if (cursor.ok()) continue;
      findings_.add({rule_for(cursor.fault(), "checkpoint-size"), type->name()}, where(at),
                    "a constant of {} {}", type->name(), describe(cursor.fault()));
      return false;
    }
    return true;
  }

  void entry(const Layout& type, Cursor& cursor) {
    const std::uint64_t key = cursor.varint();
    const std::uint8_t* const value = cursor.at();
    const std::uint32_t number = chunk_.pools().number_of(type, key);
    if (number != PoolIndex::kNone && chunk_.pools().value(number) == value) {
      values_.constant(type, number, cursor);
      result_.constants[number] = {&type, key, {value, cursor.at()}};
      return;
    }
    // Only the first is ever read, so the references of a repeat do not matter.
    chunk_.plans().skip_value(type, cursor);
    if (!cursor.ok() || number == PoolIndex::kNone ||
        as_text(result_.constants[number].value) == as_text({value, cursor.at()}))
      return;
    if (type.name() == "jdk.types.ChunkHeader") return;  // the JDK renews it at each flush
    const Node first = constant_node(chunk_, type, chunk_.pools().value(number));
    if (comparison_.between(first, constant_node(chunk_, type, value)) != Difference::none)
      findings_.add({"key-conflict", type.name()}, where(value),
                    "the {} with the key {} is defined again, differently", type.name(), key);
  }

  void event(const Record& record) {
    const Layout* type = types_.find(record.type);
    if (type == nullptr || !type->is_event()) {
      findings_.add({"unknown-event-type"}, where(record.begin), "no event type has the id {}",
                    record.type);
      return;
    }
    if (!type->defect.empty()) return;  // reported with the metadata
    const std::string& name = type->name();
    Cursor cursor = record.cursor();
    values_.value(*type, cursor);
    if (!cursor.ok()) {
      findings_.add({rule_for(cursor.fault(), "event-overrun"), name}, where(record.begin),
                    "a {} {}", name, describe(cursor.fault()));
      return;
    }
    if (cursor.remaining() > 0)
      findings_.add({"event-slack", name}, where(record.begin),
                    "{} bytes follow the last field of a {}", cursor.remaining(), name);

    EventType& known = events_[type->index];
    if (known.count++ == 0) learn(*type, known);
    if (known.array != nullptr)
      findings_.add({"array-field", name}, where(record.begin), "{}.{} is an array", name,
                    known.array->name);
    const Node node = event_node(chunk_, *type, record.payload);
    if (known.timed) check_time(node, record);
    if (known.is_sample) count_sample(node, record);
    if (known.lost_field != nullptr)
      result_.census.lost += static_cast<std::uint64_t>(
          std::max<std::int64_t>(integer_of(field(node, known.lost_field)), 0));
  }

  static void learn(const Layout& type, EventType& known) {
    const auto array = std::ranges::find(type.slots, true, &Slot::array);
    known.array = array == type.slots.end() ? nullptr : &*array;
    // An old object's event starts when the object was allocated.
    known.timed = type.position_of(kStartTime) == 0 && !type.slots.empty() &&
                  type.slots[0].type->kind == Kind::int64 &&
                  simple_name(type.name()) != "OldObjectSample";
    known.is_sample = can_fail(type.name());
    known.lost_field = lost_count_field(type.name());
  }

  void check_time(const Node& event, const Record& record) {
    constexpr std::int64_t kMargin = 3600 * kNanosPerSecond;
    const auto since_start = [&](std::int64_t ticks) {
      return chunk_.clock().span(wrapping_sub(ticks, chunk_.header().start_ticks));
    };
    const std::int64_t start = since_start(static_cast<std::int64_t>(record.cursor().varint()));
    const bool late = start > kMargin && start - kMargin > chunk_.header().duration_nanos;
    if (late || (start < -kMargin && since_start(ticks_of(event).end()) < -kMargin)) {
      findings_.add({"time-outside-chunk", event.type->name()}, where(record.begin),
                    "a {} starts {} s after its chunk does", event.type->name(),
                    start / kNanosPerSecond);
    }
  }

  void count_sample(const Node& event, const Record& record) {
    const bool failed = truth_of(field(event, "failed"));
    const bool biased = truth_of(field(event, "biased"));
    ++result_.census.samples;
    result_.census.failed += failed ? 1 : 0;
    result_.census.biased += biased ? 1 : 0;
    if (failed && event.type->name() == kRequestType &&
        (biased || !is_null(field(event, kStackTrace))))
      findings_.add({"request-flags"}, where(record.begin), "a failed request {}",
                    biased ? "is marked biased" : "has a stack trace");
  }

  const Chunk& chunk_;
  const TypeTable& types_;
  Findings& findings_;
  ValueChecks values_;
  Comparison comparison_;
  std::vector<EventType> events_;  // by Layout::index
  std::uint64_t last_checkpoint_ = 0;
  CheckedChunk result_;
};

}  // namespace

CheckedChunk check_records(const ChunkPtr& chunk, Findings& findings) {
  return RecordChecks(chunk, findings).run();
}

void check_keys(const CheckedChunk& previous, const CheckedChunk& current, Findings& findings) {
  const Chunk& before = *previous.chunk;
  const Chunk& chunk = *current.chunk;
  Comparison comparison(chunk);
  const Layout* type = nullptr;
  const Layout* old_type = nullptr;
  bool alike = false;
  for (const CheckedChunk::Constant& constant : current.constants) {
    if (constant.type == nullptr) continue;  // behind a record whose size is wrong
    if (constant.type != type) {
      type = constant.type;
      old_type = before.plans().types().find(type->id);
      alike = old_type == type || (old_type != nullptr && old_type->name() == type->name() &&
                                   same_encoding(old_type->declared, type->declared));
    }
    const std::uint32_t number =
        old_type != nullptr ? before.pools().number_of(*old_type, constant.key) : PoolIndex::kNone;
    // With equal bytes, any difference is in a key that they share, and is reported there.
    if (number == PoolIndex::kNone ||
        (alike && as_text(previous.constants[number].value) == as_text(constant.value)))
      continue;
    const Difference difference =
        comparison.between(constant_node(before, *old_type, before.pools().value(number)),
                           constant_node(chunk, *type, constant.value.data()));
    if (difference == Difference::none) continue;
    findings.add({"key-reused", type->name(),
                  difference == Difference::real ? Severity::error : Severity::warning},
                 {chunk.place(), static_cast<std::uint64_t>(constant.value.data() - chunk.begin())},
                 "the {} with the key {} has another value than in the previous chunk",
                 type->name(), constant.key);
  }
}

}  // namespace jfr::detail

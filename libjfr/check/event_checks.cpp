#include "check/event_checks.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstdlib>

#include "check/value_checks.hpp"
#include "format/strings.hpp"
#include "read/sample_events.hpp"

namespace jfr::detail {
namespace {

class EventChecks {
 public:
  EventChecks(const Chunk& chunk, Findings& findings)
      : chunk_(chunk),
        types_(chunk.plans().types()),
        findings_(findings),
        values_(chunk, findings, ValueChecks::References::looked_up),
        events_(types_.layouts().size()) {}

  Census run() {
    const std::uint8_t* at = chunk_.first_record();
    while (const std::optional<Record> record = read_record(at, chunk_.end())) {
      if (record->type >= kFirstTypeId) event(*record);
      at = record->end;
    }
    for (const Layout& type : types_.layouts()) {
      if (events_[type.index].count > 0) census_.events[type.name()] += events_[type.index].count;
    }
    return std::move(census_);
  }

 private:
  enum class Form : std::uint8_t { number, key, other };
  struct Step {
    Form form;
    const Slot* slot;
    std::uint64_t sound_key = 0;  // the last that was looked up, unless it led nowhere
  };
  struct EventType {
    std::vector<Step> steps;
    bool learnt = false;
    std::uint64_t count = 0;
    const Slot* array = nullptr;
    bool timed = false;
    bool is_sample = false;
    const char* lost_field = nullptr;
  };

  Findings::Where where(const std::uint8_t* at) const { return Findings::in(chunk_, at); }

  static void learn(const Layout& type, EventType& known) {
    known.learnt = true;
    for (const Slot& slot : type.slots) {
      const Form varint = slot.pooled ? Form::key : Form::number;
      known.steps.push_back({is_one_varint(slot) ? varint : Form::other, &slot});
      if (slot.array && known.array == nullptr) known.array = &slot;
    }
    // An old object's event starts when the object was allocated.
    known.timed = type.position_of(kStartTime) == 0 && !type.slots.empty() &&
                  type.slots[0].type->kind == Kind::int64 &&
                  simple_name(type.name()) != "OldObjectSample";
    known.is_sample = can_fail(type.name());
    known.lost_field = lost_count_field(type.name());
  }

  // It may read past the record, which is quicker than to look for its end at each byte.
  bool is_plainly_sound(EventType& known, const Record& record) const {
    const PoolIndex& index = chunk_.pools();
    Cursor cursor(record.payload, chunk_.end());
    for (Step& step : known.steps) {
      if (step.form == Form::other) {
        if (!skip_plain(*step.slot, cursor, record.end)) return false;
        continue;
      }
      const std::uint64_t key = cursor.varint();
      if (step.form == Form::number || key == step.sound_key) continue;
      if (key != 0 && index.number_of(*step.slot->type, key) == PoolIndex::kNone) return false;
      step.sound_key = key;
    }
    return cursor.ok() && cursor.at() == record.end;
  }

  // False unless it is a value that can break no rule.
  bool skip_plain(const Slot& slot, Cursor& cursor, const std::uint8_t* end) const {
    const Kind kind = slot.type->kind;
    if (slot.array || kind == Kind::structure || cursor.at() >= end) return false;
    if (kind != Kind::string) {
      cursor.take(kind == Kind::float64 ? 8 : (kind == Kind::float32 ? 4 : 1));
      return true;
    }
    const auto form = static_cast<StringForm>(cursor.byte());
    if (form == StringForm::pooled)
      return chunk_.pools().number_of(*slot.type, cursor.varint()) != PoolIndex::kNone;
    if (form < StringForm::pooled) return true;
    const Bytes text = cursor.take(cursor.count());
    return cursor.at() <= end && (form == StringForm::latin1 ||
                                  (form == StringForm::utf8 && is_valid_utf8(as_text(text))));
  }

  // False if it cannot be decoded.
  bool check_fields(const Layout& type, const Record& record) {
    const std::string& name = type.name();
    Cursor cursor = record.cursor();
    values_.value(type, cursor);
    if (!cursor.ok()) {
      findings_.add({rule_for(cursor.fault(), "event-overrun"), name}, where(record.begin),
                    "a {} {}", name, describe(cursor.fault()));
    } else if (cursor.remaining() > 0) {
      findings_.add({"event-slack", name}, where(record.begin),
                    "{} bytes follow the last field of a {}", cursor.remaining(), name);
    }
    return cursor.ok();
  }

  void event(const Record& record) {
    const Layout* type = types_.find(record.type);
    if (type == nullptr || !type->is_event()) {
      findings_.add({"unknown-event-type"}, where(record.begin), "no event type has the id {}",
                    record.type);
      return;
    }
    if (!type->defect.empty()) return;  // reported with the metadata
    EventType& known = events_[type->index];
    if (!known.learnt) learn(*type, known);
    if (!is_plainly_sound(known, record) && !check_fields(*type, record)) return;

    ++known.count;
    if (known.array != nullptr)
      findings_.add({"array-field", type->name()}, where(record.begin), "{}.{} is an array",
                    type->name(), known.array->name);
    const Node node = event_node(chunk_, *type, record.payload);
    if (known.timed) check_time(node, record);
    if (known.is_sample) count_sample(node, record);
    if (known.lost_field != nullptr)
      census_.lost += static_cast<std::uint64_t>(
          std::max<std::int64_t>(integer_of(field(node, known.lost_field)), 0));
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
                    "a {} starts {} s {} its chunk does", event.type->name(),
                    std::abs(start / kNanosPerSecond), late ? "after" : "before");
    }
  }

  void count_sample(const Node& event, const Record& record) {
    const bool failed = truth_of(field(event, "failed"));
    const bool biased = truth_of(field(event, "biased"));
    ++census_.samples;
    census_.failed += failed ? 1 : 0;
    census_.biased += biased ? 1 : 0;
    if (failed && event.type->name() == kRequestType &&
        (biased || !is_null(field(event, kStackTrace))))
      findings_.add({"request-flags"}, where(record.begin), "a failed request {}",
                    biased ? "is marked biased" : "has a stack trace");
  }

  const Chunk& chunk_;
  const TypeTable& types_;
  Findings& findings_;
  ValueChecks values_;
  std::vector<EventType> events_;  // by Layout::index
  Census census_;
};

}  // namespace

Census check_events(const Chunk& chunk, Findings& findings) {
  return EventChecks(chunk, findings).run();
}

}  // namespace jfr::detail

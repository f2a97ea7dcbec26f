#include "check/event_checks.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstdlib>

#include "check/value_checks.hpp"
#include "scan/sample_events.hpp"

namespace jfr::detail::check {
namespace {

class EventChecks {
 public:
  EventChecks(const read::Chunk& chunk, Findings& findings)
      : chunk_(chunk),
        types_(chunk.plans().types()),
        index_(chunk.pools()),
        findings_(findings),
        values_(chunk, findings, ValueChecks::References::looked_up),
        events_(types_.layouts().size()) {}

  Census run(base::Bytes records) {
    const std::uint8_t* at = records.data();
    const std::uint8_t* const end = at + records.size();
    while (const std::optional<format::Record> record = format::read_record(at, end)) {
      __builtin_prefetch(at + std::min<std::ptrdiff_t>(end - at, 2048));
      if (record->type >= format::kFirstTypeId) event(*record);
      at = record->end;
    }
    for (const model::Layout& type : types_.layouts()) {
      if (events_[type.index].count > 0) census_.events[type.name()] += events_[type.index].count;
    }
    return std::move(census_);
  }

 private:
  static constexpr std::int64_t kMargin = 3600 * base::kNanosPerSecond;

  enum class Form : std::uint8_t { number, key, bytes, string };
  struct Step {
    Form form;
    std::size_t size;  // of `bytes`
    const model::Layout* type;
  };
  struct EventType {
    std::vector<Step> steps;
    bool flat = true;
    bool learnt = false;
    std::uint64_t count = 0;
    const model::Slot* array = nullptr;
    bool timed = false;
    bool is_sample = false;
    const char* lost_field = nullptr;
  };

  Findings::Where where(const std::uint8_t* at) const { return Findings::in(chunk_, at); }

  static void learn(const model::Layout& type, EventType& known) {
    known.learnt = true;
    for (const model::Slot& slot : type.slots) {
      Form form = rewrite::fixed_size(slot) > 0 ? Form::bytes : Form::string;
      if (rewrite::is_one_varint(slot)) form = slot.pooled ? Form::key : Form::number;
      known.flat &= form != Form::string || (!slot.array && slot.type->kind == model::Kind::string);
      known.steps.push_back({form, rewrite::fixed_size(slot), slot.type});
      if (slot.array && known.array == nullptr) known.array = &slot;
    }
    // An old object's event starts when the object was allocated.
    known.timed = type.position_of(model::kStartTime) == 0 && !type.slots.empty() &&
                  type.slots[0].type->kind == model::Kind::int64 &&
                  model::simple_name(type.name()) != "OldObjectSample";
    known.is_sample = scan::can_fail(type.name());
    known.lost_field = scan::lost_count_field(type.name());
  }

  // If not, check_fields() finds out what is wrong, or that nothing is.
  bool is_plainly_sound(const EventType& known, const format::Record& record) const {
    if (!known.flat ||
        static_cast<std::size_t>(chunk_.end() - record.end) < rewrite::FlatCursor::kMargin)
      return false;
    rewrite::FlatCursor in(record);
    const auto leads_somewhere = [&](const Step& step) {
      const std::uint64_t key = in.varint();
      return key == 0 || index_.number_of(*step.type, key) != read::PoolIndex::kNone;
    };
    for (const Step& step : known.steps) {
      bool sound = true;
      if (step.form == Form::number) {
        in.varint();
      } else if (step.form == Form::key) {
        sound = leads_somewhere(step);
      } else if (step.form == Form::bytes) {
        in.skip(step.size);
      } else {
        const wire::StringForm form = in.string_form();
        sound = form == wire::StringForm::pooled ? leads_somewhere(step) : in.skip_ascii(form);
      }
      if (!sound || in.overran()) return false;
    }
    return in.at() == record.end;
  }

  // False if it cannot be decoded.
  bool check_fields(const model::Layout& type, format::Record record) {
    const std::string& name = type.name();
    format::Cursor cursor = record.cursor();
    values_.value(type, cursor);
    if (!cursor.ok()) {
      findings_.add({rule_for(cursor.fault(), "event-overrun"), name}, where(record.begin),
                    "a {} {}", name, format::describe(cursor.fault()));
    } else if (cursor.remaining() > 0) {
      findings_.add({"event-slack", name}, where(record.begin),
                    "{} bytes follow the last field of a {}", cursor.remaining(), name);
    }
    return cursor.ok();
  }

  void event(const format::Record& record) {
    const model::Layout* type = types_.find(record.type);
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
    if (known.timed && !is_near_start(record)) check_time(*type, record);
    if (!known.is_sample && known.lost_field == nullptr) return;
    const read::Node node = read::event_node(chunk_, *type, record.payload);
    if (known.is_sample) count_sample(node, record);
    if (known.lost_field != nullptr)
      census_.lost += static_cast<std::uint64_t>(
          std::max<std::int64_t>(read::integer_of(read::field(node, known.lost_field)), 0));
  }

  // Within half the margin of the chunk's start, which takes no division to tell.
  bool is_near_start(const format::Record& record) const {
    const auto start =
        static_cast<std::int64_t>(format::Cursor(record.payload, chunk_.end()).varint());
    const std::int64_t seconds = kMargin / base::kNanosPerSecond / 2;
    const std::int64_t ticks = format::wrapping_sub(start, chunk_.header().start_ticks) / seconds;
    return std::abs(ticks) < chunk_.header().ticks_per_second;
  }

  void check_time(const model::Layout& type, format::Record record) {
    const read::Node event = read::event_node(chunk_, type, record.payload);
    const auto since_start = [&](std::int64_t ticks) {
      return chunk_.clock().span(format::wrapping_sub(ticks, chunk_.header().start_ticks));
    };
    const std::int64_t start = since_start(static_cast<std::int64_t>(record.cursor().varint()));
    const bool late = start > kMargin && start - kMargin > chunk_.header().duration_nanos;
    if (late || (start < -kMargin && since_start(read::ticks_of(event).end()) < -kMargin)) {
      findings_.add({"time-outside-chunk", event.type->name()}, where(record.begin),
                    "a {} starts {} s {} its chunk does", event.type->name(),
                    std::abs(start / base::kNanosPerSecond), late ? "after" : "before");
    }
  }

  void count_sample(const read::Node& event, format::Record record) {
    const bool failed = read::truth_of(read::field(event, "failed"));
    const bool biased = read::truth_of(read::field(event, "biased"));
    ++census_.samples;
    census_.failed += failed ? 1 : 0;
    census_.biased += biased ? 1 : 0;
    if (failed && event.type->name() == model::kRequestType &&
        (biased || !read::is_null(read::field(event, model::kStackTrace))))
      findings_.add({"request-flags"}, where(record.begin), "a failed request {}",
                    biased ? "is marked biased" : "has a stack trace");
  }

  const read::Chunk& chunk_;
  const model::TypeTable& types_;
  const read::PoolIndex& index_;
  Findings& findings_;
  ValueChecks values_;
  std::vector<EventType> events_;  // by Layout::index
  Census census_;
};

}  // namespace

Census check_events(const read::Chunk& chunk, base::Bytes records, Findings& findings) {
  return EventChecks(chunk, findings).run(records);
}

}  // namespace jfr::detail::check

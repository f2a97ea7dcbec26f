#include "check/event_checks.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <memory>

#include "check/standard_types.hpp"
#include "check/value_checks.hpp"
#include "scan/batch.hpp"
#include "scan/flat_fields.hpp"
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
      const EventType& known = events_[type.index];
      if (known.count > 0) census_.events[type.name()] += known.count;
      if (known.count > 0 && query::fits("jdk.DataLoss", type.name()))
        census_.lost_events += known.count;
      if (known.sampling) count_samples(*known.sampling);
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
    bool compiled = false;
    std::uint64_t count = 0;
    const model::Slot* array = nullptr;
    std::string missing;  // the fields that it lacks for a view
    bool timed = false;
    // The events that wait for count_samples(), if they are samples or count what was lost.
    std::unique_ptr<scan::Batch> sampling;
  };
  enum SamplingColumn : std::uint8_t { kFailed, kBiased, kStack, kLost, kLostEvents };

  Findings::Where where(const std::uint8_t* at) const { return Findings::in(chunk_, at); }

  void compile(const model::Layout& type, EventType& known) const {
    known.compiled = true;
    if (type.name().starts_with("jdk.")) known.missing = fields_missing_for_views(type);
    for (const model::Slot& slot : type.slots) {
      Form form = scan::fixed_size(slot) > 0 ? Form::bytes : Form::string;
      if (scan::is_one_varint(slot)) form = slot.pooled ? Form::key : Form::number;
      known.flat &= form != Form::string || (!slot.array && slot.type->kind == model::Kind::string);
      known.steps.push_back({form, scan::fixed_size(slot), slot.type});
      if (slot.array && known.array == nullptr) known.array = &slot;
    }
    // An OldObjectSample starts when its object was allocated, which may be long before the chunk.
    known.timed = type.position_of(model::kStartTime) == 0 && !type.slots.empty() &&
                  type.slots[0].type->kind == model::Kind::int64 &&
                  model::simple_name(type.name()) != "OldObjectSample";
    const std::string_view lost = scan::lost_count_field(type.name());
    const bool counts_events = type.name() == "libjfr.EventsLost";
    if (scan::can_fail(type.name()) || !lost.empty() || counts_events) {
      const std::array<std::string_view, 5> paths = {"failed", "biased", model::kStackTrace, lost,
                                                     counts_events ? "lostEvents" : ""};
      known.sampling = std::make_unique<scan::Batch>(chunk_, type, paths);
    }
  }

  // The fast path for flat events. If it returns false, check_fields() decides whether anything is
  // wrong.
  bool passes_fast_check(const EventType& known, const format::Record& record) const {
    if (!known.flat ||
        static_cast<std::size_t>(chunk_.end() - record.end) < scan::FlatCursor::kMargin)
      return false;
    scan::FlatCursor in(record);
    const auto key_resolves = [&](const Step& step) {
      const std::uint64_t key = in.varint();
      return key == 0 || index_.number_of(*step.type, key) != read::PoolIndex::kNone;
    };
    for (const Step& step : known.steps) {
      bool sound = true;
      if (step.form == Form::number) {
        in.varint();
      } else if (step.form == Form::key) {
        sound = key_resolves(step);
      } else if (step.form == Form::bytes) {
        in.skip(step.size);
      } else {
        const wire::StringForm form = in.string_form();
        sound = form == wire::StringForm::pooled ? key_resolves(step) : in.skip_ascii(form);
      }
      if (!sound || in.overran()) return false;
    }
    return in.at() == record.end;
  }

  // Returns false if the event cannot be decoded.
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
    if (!known.compiled) compile(*type, known);
    if (!passes_fast_check(known, record) && !check_fields(*type, record)) return;

    ++known.count;
    if (known.array != nullptr)
      findings_.add({"array-field", type->name()}, where(record.begin), "{}.{} is an array",
                    type->name(), known.array->name);
    if (!known.missing.empty())
      findings_.add({"view-field-missing", type->name()}, where(record.begin), "{} lacks {}",
                    type->name(), known.missing);
    if (known.timed && !is_near_start(record)) check_time(*type, record);
    if (known.sampling && known.sampling->add(record) && known.sampling->full())
      count_samples(*known.sampling);
  }

  // Whether the event starts within half of kMargin of the chunk's start. This is cheaper than
  // check_time(), since it needs no conversion of ticks.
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

  // Adds the batch to the census, checks the flags of its requests, and empties it.
  void count_samples(scan::Batch& batch) {
    const scan::Column failed_column = batch.column(kFailed);
    const scan::Column biased_column = batch.column(kBiased);
    const scan::Column stacks = batch.column(kStack);
    const scan::Column lost = batch.column(kLost);
    const scan::Column lost_events = batch.column(kLostEvents);
    const bool are_samples = scan::can_fail(batch.type().name());
    const bool are_requests = batch.type().name() == model::kRequestType;
    for (std::size_t row = 0; row < batch.size(); ++row) {
      census_.lost += static_cast<std::uint64_t>(std::max<std::int64_t>(lost.integer(row), 0));
      census_.lost_events +=
          std::min(static_cast<std::uint64_t>(std::max<std::int64_t>(lost_events.integer(row), 0)),
                   UINT64_MAX - census_.lost_events);
      if (!are_samples) continue;
      const bool failed = failed_column.boolean(row);
      const bool biased = biased_column.boolean(row);
      ++census_.samples;
      census_.failed += failed ? 1 : 0;
      census_.biased += biased ? 1 : 0;
      if (failed && are_requests && (biased || !read::is_null(stacks.value(row))))
        findings_.add({"request-flags"}, where(batch.record(row).begin), "a failed request {}",
                      biased ? "is marked biased" : "has a stack trace");
    }
    batch.clear();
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

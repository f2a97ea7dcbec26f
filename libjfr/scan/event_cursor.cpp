#include "scan/event_cursor.hpp"

#include <fmt/format.h>

namespace jfr::detail::scan {

void LostEvents::add(const read::Chunk& chunk, const format::Record& record, format::Fault fault) {
  if (count_++ > 0) return;
  first_ = record.begin;
  const model::Layout* type = chunk.plans().types().find(record.type);
  if (type == nullptr || !type->is_event()) {
    cause_ = fmt::format("has the type id {}, which the metadata gives to no event", record.type);
  } else if (!type->defect.empty()) {
    cause_ = "cannot be decoded: " + type->defect;
  } else {
    cause_ = fmt::format("({}) {}", type->name(), format::describe(fault));
  }
}

void LostEvents::add(const LostEvents& others) {
  if (others.count_ == 0) return;
  if (count_ == 0 || others.first_ < first_) {
    first_ = others.first_;
    cause_ = others.cause_;
  }
  count_ += others.count_;
}

bool LostEvents::check(const read::Chunk& chunk, const model::Layout& type,
                       const format::Record& record) {
  format::Cursor cursor = record.cursor();
  if (type.defect.empty()) chunk.plans().skip_value(type, cursor);
  const bool sound = cursor.ok() && type.defect.empty();
  if (!sound) add(chunk, record, cursor.fault());
  return sound;
}

void LostEvents::report(const read::Chunk& chunk) {
  if (count_ == 0) return;
  chunk.report("event", first_,
               count_ == 1 ? cause_ + "; it is left out"
                           : fmt::format("{}; it and {} more are left out", cause_, count_ - 1));
  count_ = 0;
}

EventCursor::EventCursor(const read::Chunk& chunk, const Selection& selection, bool and_contexts)
    : chunk_(&chunk),
      selection_(selection, chunk.plans()),
      and_contexts_(and_contexts),
      at_(chunk.first_new_record()) {}

std::optional<read::Node> EventCursor::next() {
  const read::Plans& plans = chunk_->plans();
  while (const std::optional<format::Record> record = chunk_->record_at(at_)) {
    at_ = record->end;
    if (record->type < format::kFirstTypeId) continue;
    const model::Layout* type = plans.types().find(record->type);
    if (type == nullptr || !type->is_event()) {
      lost_.add(*chunk_, *record, format::Fault::none);
      continue;
    }
    const bool context = and_contexts_ && type->contextual;
    if (!context && !selection_.accepts_type(*type)) continue;

    if (!lost_.check(*chunk_, *type, *record)) continue;
    const read::Node event = read::event_node(*chunk_, *type, record->payload);
    selected_ = selection_.accepts(event);
    record_ = *record;
    if (selected_ || context) return event;
  }
  lost_.report(*chunk_);
  return std::nullopt;
}

}  // namespace jfr::detail::scan

#include "read/event_cursor.hpp"

#include <fmt/format.h>

namespace jfr::detail {

void LostEvents::add(const Chunk& chunk, const Record& record, Fault fault) {
  if (count_++ > 0) return;
  first_ = record.begin;
  const Layout* type = chunk.plans().types().find(record.type);
  if (type == nullptr || !type->is_event()) {
    cause_ = fmt::format("has the type id {}, which the metadata gives to no event", record.type);
  } else if (!type->defect.empty()) {
    cause_ = "cannot be decoded: " + type->defect;
  } else {
    cause_ = fmt::format("({}) {}", type->name(), describe(fault));
  }
}

void LostEvents::report(const Chunk& chunk) {
  if (count_ == 0) return;
  chunk.report("event", first_,
               count_ == 1 ? cause_ + "; it is left out"
                           : fmt::format("{}; it and {} more are left out", cause_, count_ - 1));
  count_ = 0;
}

EventCursor::EventCursor(const Chunk& chunk, const Selection& selection, bool and_contexts)
    : chunk_(&chunk),
      selection_(&selection),
      and_contexts_(and_contexts),
      at_(chunk.first_record()),
      interests_(chunk.plans().types().layouts().size()) {}

EventCursor::Interest EventCursor::interest_in(const Layout& type) {
  Interest& interest = interests_[type.index];
  if (interest == Interest::unknown) {
    interest = and_contexts_ && type.contextual ? Interest::context : Interest::none;
    if (selection_->types().accepts(type.declared)) interest = Interest::selected;
  }
  return interest;
}

bool EventCursor::accepts_values(const Node& event) {
  if (!selection_->accepts_time(event)) return false;
  if (!selection_->tests_threads()) return true;
  const Node thread = thread_of(event);
  if (!thread.pooled) return selection_->accepts_thread(thread);
  const auto [verdict, added] = threads_.try_emplace(thread.at);
  if (added) verdict->second = selection_->accepts_thread(thread);
  return verdict->second;
}

std::optional<Node> EventCursor::next() {
  const Plans& plans = chunk_->plans();
  while (const std::optional<Record> record = chunk_->record_at(at_)) {
    at_ = record->end;
    if (record->type < kFirstTypeId) continue;
    const Layout* type = plans.types().find(record->type);
    if (type == nullptr || !type->is_event()) {
      lost_.add(*chunk_, *record, Fault::none);
      continue;
    }
    const Interest interest = interest_in(*type);
    if (interest == Interest::none) continue;

    Cursor cursor = record->cursor();
    if (type->defect.empty()) plans.skip_value(*type, cursor);
    if (!cursor.ok() || !type->defect.empty()) {
      lost_.add(*chunk_, *record, cursor.fault());
      continue;
    }
    const Node event = event_node(*chunk_, *type, record->payload);
    selected_ =
        interest == Interest::selected && (!selection_->tests_values() || accepts_values(event));
    record_ = *record;
    if (selected_ || (and_contexts_ && type->contextual)) return event;
  }
  lost_.report(*chunk_);
  return std::nullopt;
}

}  // namespace jfr::detail

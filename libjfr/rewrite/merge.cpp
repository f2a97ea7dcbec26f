#include <map>
#include <utility>

#include <jfr/rewrite.hpp>

#include "read/event_cursor.hpp"
#include "rewrite/requested_stacks.hpp"
#include "rewrite/transcoder.hpp"

namespace jfr {
namespace {

using namespace detail;

class Merger {
 public:
  Merger(const MergeOptions& options, const Output& output)
      : options_(options), transcoder_({.stack_beside = options.join}, output) {}

  Result<Merged> run(std::span<Recording> recordings) {
    for (const Recording& recording : options_.join.empty() ? std::span<Recording>() : recordings) {
      RecordingState& state = RecordingState::of(recording);
      if (const Status repeatable = state.make_repeatable(); !repeatable) return repeatable.error();
      requests_.add(state);
    }
    requests_.sort();
    for (const Recording& recording : recordings) {
      RecordingState& state = RecordingState::of(recording);
      const Result<Selection> selection = Selection::make(options_.filter, state);
      if (!selection) return selection.error();
      const Status copied =
          transcoder_.copy_chunks(state, [&](const Chunk& chunk) { copy(chunk, *selection); });
      if (!copied) return copied.error();
    }
    if (transcoder_.empty()) return Error{ErrorCode::damaged, "there is no whole chunk to merge"};
    if (!options_.join.empty() && !field_found_) {
      return Error{ErrorCode::invalid_argument,
                   "no event type has an integer field \"" + options_.join + "\" to join by"};
    }
    if (const Status closed = transcoder_.close(); !closed) return closed.error();
    return merged_;
  }

 private:
  void copy(const Chunk& chunk, const Selection& selection) {
    std::vector<std::size_t> positions;  // of the field to join by
    for (const Layout& type : chunk.plans().types().layouts()) {
      const std::size_t position = type.position_of(options_.join);
      const bool joins = !options_.join.empty() && type.is_event() && type.defect.empty() &&
                         position < type.slots.size() &&
                         is_integer(type.slots[position].type->kind) &&
                         !type.slots[position].array && type.name() != kRequestType;
      positions.push_back(joins ? position : SIZE_MAX);
      field_found_ |= joins;
    }
    keys_.clear();
    EventCursor cursor(chunk, selection);
    while (const std::optional<Node> event = cursor.next()) {
      const std::size_t position = positions[event->type->index];
      merged_.events +=
          transcoder_.add(*event, position == SIZE_MAX ? 0 : stack_for(*event, position)) ? 1 : 0;
    }
  }

  std::uint64_t stack_for(const Node& event, std::size_t position) {
    if (length_of(field(field(event, kStackTrace), "frames")) > 0) return 0;
    const std::optional<std::uint32_t> stack = requests_.find(
        integer_of(field_at(event, position)), event.chunk->clock().time(ticks_of(event).start));
    std::uint64_t key = 0;
    if (stack) {
      const auto [entry, added] = keys_.try_emplace({event.type, *stack});
      if (added) entry->second = transcoder_.make_stack(*event.type, requests_.stack(*stack));
      key = entry->second;
    }
    ++(key != 0 ? merged_.joined : merged_.unmatched);
    return key;
  }

  const MergeOptions& options_;
  Transcoder transcoder_;
  RequestedStacks requests_;
  std::map<std::pair<const Layout*, std::uint32_t>, std::uint64_t> keys_;  // in this chunk
  bool field_found_ = false;
  Merged merged_;
};

}  // namespace

Result<Merged> merge(std::span<Recording> recordings, const MergeOptions& options,
                     const Output& output) {
  return Merger(options, output).run(recordings);
}

}  // namespace jfr

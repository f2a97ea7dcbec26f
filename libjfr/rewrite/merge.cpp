// Merges recordings into one, and joins requested stacks to the events that they belong to.
#include <map>
#include <memory>
#include <optional>
#include <utility>

#include <jfr/rewrite.hpp>

#include "rewrite/event_copy.hpp"
#include "rewrite/requested_stacks.hpp"

namespace jfr::detail::rewrite {
namespace {

class Merger {
 public:
  Merger(const MergeOptions& options, const Output& output)
      : options_(options), transcoder_({.stack_beside = options.join}, output) {}

  Result<Merged> run(std::span<Recording> recordings) {
    if (const Status indexed = index_requests(recordings); !indexed) return indexed.error();
    std::optional<scan::Selection> whole;
    const auto repeats = std::make_shared<read::RepeatedChunks>();
    for (const Recording& recording : recordings) {
      read::RecordingState& state = read::RecordingState::of(recording);
      const Result<scan::Selection> selection =
          scan::Selection::make_part(options_.filter, state, whole ? &*whole : nullptr);
      if (!selection) return selection.error();
      if (!whole) whole = *selection;
      EventCopy job{.include = {*selection}, .repeats = repeats};
      if (!options_.join.empty()) {
        job.begin_chunk = [&](const read::Chunk& chunk) { find_fields(chunk); };
        job.stack_for = [&](const read::Node& event) { return stack_for(event); };
      }
      const Result<Scrubbed> copied = copy_events(state, job, transcoder_);
      if (!copied) return copied.error();
      for (const auto& [type, count] : copied->events) merged_.events += count.kept;
    }
    if (const Status concluded = whole ? whole->conclude() : Status(); !concluded)
      return concluded.error();
    if (transcoder_.empty()) return Error{ErrorCode::damaged, "there is no whole chunk to merge"};
    if (!options_.join.empty() && !field_found_) {
      return Error{ErrorCode::invalid_argument,
                   "no event type has an integer field \"" + options_.join + "\" to join by"};
    }
    if (const Status closed = transcoder_.close(); !closed) return closed.error();
    return merged_;
  }

 private:
  Status index_requests(std::span<Recording> recordings) {
    if (options_.join.empty()) return {};
    for (const Recording& recording : recordings) {
      read::RecordingState& state = read::RecordingState::of(recording);
      if (Status repeatable = state.make_repeatable(); !repeatable) return repeatable;
      if (Status added = requests_.add(state); !added) return added;
    }
    requests_.sort();
    return {};
  }

  void find_fields(const read::Chunk& chunk) {
    keys_.clear();
    positions_.clear();
    for (const model::Layout& type : chunk.plans().types().layouts()) {
      const std::size_t position = type.position_of(options_.join);
      const bool joins = type.is_event() && type.defect.empty() && position < type.slots.size() &&
                         model::is_integer(type.slots[position].type->kind) &&
                         !type.slots[position].array && type.name() != model::kRequestType;
      positions_.push_back(joins ? position : SIZE_MAX);
      field_found_ |= joins;
    }
  }

  std::uint64_t stack_for(const read::Node& event) {
    const std::size_t position = positions_[event.type->index];
    if (position == SIZE_MAX ||
        read::length_of(read::field(read::field(event, model::kStackTrace), "frames")) > 0)
      return 0;
    const std::optional<std::uint32_t> stack =
        requests_.find(read::integer_of(read::field_at(event, position)),
                       event.chunk->clock().time(read::ticks_of(event).start));
    std::uint64_t key = 0;
    if (stack) {
      const auto [entry, added] = keys_.try_emplace({event.type, *stack});
      if (added && requests_.text_size(*stack) > event.chunk->limits().event_size) {
        event.chunk->report("event", event.at,
                            "matches a stack that is too large (the limit \"event-size\")",
                            ErrorCode::limit);
      } else if (added) {
        entry->second = transcoder_.make_stack(*event.type, requests_.stack(*stack));
      }
      key = entry->second;
    }
    ++(key != 0 ? merged_.joined : merged_.unmatched);
    return key;
  }

  const MergeOptions& options_;
  Transcoder transcoder_;
  RequestedStacks requests_;
  // The output keys of the stacks in the current chunk.
  std::map<std::pair<const model::Layout*, std::uint32_t>, std::uint64_t> keys_;
  // For each type of the chunk, the position of the field to join by.
  std::vector<std::size_t> positions_;
  bool field_found_ = false;
  Merged merged_;
};

}  // namespace
}  // namespace jfr::detail::rewrite

namespace jfr {

Result<Merged> merge(std::span<Recording> recordings, const MergeOptions& options,
                     const Output& output) {
  return detail::rewrite::Merger(options, output).run(recordings);
}

}  // namespace jfr

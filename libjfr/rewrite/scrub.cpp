#include <algorithm>
#include <utility>

#include <jfr/rewrite.hpp>

#include "read/event_cursor.hpp"
#include "rewrite/transcoder.hpp"

namespace jfr {
namespace {

using namespace detail;

Result<std::vector<Selection>> selections_of(const std::vector<Filter>& filters,
                                             RecordingState& recording) {
  std::vector<Selection> selections;
  for (const Filter& filter : filters) {
    Result<Selection> selection = Selection::make(filter, recording);
    if (!selection) return selection.error();
    selection->narrow_threads();
    selections.push_back(*std::move(selection));
  }
  return selections;
}

std::vector<ChunkSelection> for_chunk(const std::vector<Selection>& selections,
                                      const Chunk& chunk) {
  std::vector<ChunkSelection> result;
  result.reserve(selections.size());
  for (const Selection& selection : selections) result.emplace_back(selection, chunk.plans());
  return result;
}

}  // namespace

Result<Scrubbed> scrub(Recording& recording, const ScrubOptions& options, const Output& output) {
  RecordingState& state = RecordingState::of(recording);
  Result<Redaction> redaction = Redaction::make(options);
  if (!redaction) return redaction.error();
  auto included = selections_of(options.include, state);
  if (!included) return included.error();
  const Result<Selection> filter = Selection::make(options.filter, state);
  if (!filter) return filter.error();
  included->push_back(*filter);
  const auto excluded = selections_of(options.exclude, state);
  if (!excluded) return excluded.error();
  const Result<Selection> everything = Selection::make({}, state);

  Scrubbed scrubbed;
  Transcoder transcoder({.redaction = &*redaction}, output);
  const Status copied = transcoder.copy_chunks(state, [&](const Chunk& chunk) {
    std::vector<ChunkSelection> includes = for_chunk(*included, chunk);
    std::vector<ChunkSelection> excludes = for_chunk(*excluded, chunk);
    std::vector<Scrubbed::Count> counts(chunk.plans().types().layouts().size());
    EventCursor cursor(chunk, *everything);
    while (const std::optional<Node> event = cursor.next()) {
      const auto accepts = [&](ChunkSelection& selection) { return selection.accepts(*event); };
      const bool kept = std::ranges::all_of(includes, accepts) &&
                        std::ranges::none_of(excludes, accepts) && transcoder.add(*event);
      Scrubbed::Count& count = counts[event->type->index];
      ++(kept ? count.kept : count.removed);
    }
    for (const Layout& type : chunk.plans().types().layouts()) {
      const Scrubbed::Count& count = counts[type.index];
      if (count.kept + count.removed == 0) continue;
      scrubbed.events[type.name()].kept += count.kept;
      scrubbed.events[type.name()].removed += count.removed;
    }
  });
  if (!copied) return copied.error();
  if (transcoder.empty())
    return Error{ErrorCode::damaged, state.name() + ": it has no whole chunk to copy"};
  if (const Status found = redaction->check_all_found(); !found) return found.error();
  if (const Status closed = transcoder.close(); !closed) return closed.error();
  return scrubbed;
}

}  // namespace jfr

// Copies a recording without the events and the text that the user wants removed.
#include <utility>

#include <jfr/rewrite.hpp>

#include "rewrite/event_copy.hpp"

namespace jfr::detail::rewrite {
namespace {

Result<std::vector<scan::Selection>> selections_of(const std::vector<Filter>& filters,
                                                   read::RecordingState& recording) {
  std::vector<scan::Selection> selections;
  for (const Filter& filter : filters) {
    Result<scan::Selection> selection = scan::Selection::make(filter, recording);
    if (!selection) return selection.error();
    selection->narrow_threads();
    selections.push_back(*std::move(selection));
  }
  return selections;
}

Result<Scrubbed> copy_scrubbed(Recording& recording, const ScrubOptions& options,
                               const Output& output) {
  read::RecordingState& state = read::RecordingState::of(recording);
  Result<Redaction> redaction = Redaction::make(options);
  if (!redaction) return redaction.error();
  auto included = selections_of(options.include, state);
  if (!included) return included.error();
  const Result<scan::Selection> filter = scan::Selection::make(options.filter, state);
  if (!filter) return filter.error();
  included->push_back(*filter);
  auto excluded = selections_of(options.exclude, state);
  if (!excluded) return excluded.error();

  if (const Status found = redaction->find_fields_in(state); !found) return found.error();

  Transcoder transcoder({.redaction = &*redaction}, output);
  Result<Scrubbed> scrubbed = copy_events(state, {*included, *excluded}, transcoder);
  if (!scrubbed) return scrubbed;
  if (const Status concluded = filter->conclude(); !concluded) return concluded.error();
  for (const std::vector<scan::Selection>* side : {&*included, &*excluded}) {
    for (const scan::Selection& each : *side) each.tell_unknown_names();
  }
  if (transcoder.empty())
    return Error{ErrorCode::damaged, state.name() + ": it has no whole chunk to copy"};
  if (const Status found = redaction->check_all_found(); !found) return found.error();
  if (const Status closed = transcoder.close(); !closed) return closed.error();
  redaction->report(*scrubbed);
  return scrubbed;
}

}  // namespace
}  // namespace jfr::detail::rewrite

namespace jfr {

Result<Scrubbed> scrub(Recording& recording, const ScrubOptions& options, const Output& output) {
  return detail::rewrite::copy_scrubbed(recording, options, output);
}

}  // namespace jfr

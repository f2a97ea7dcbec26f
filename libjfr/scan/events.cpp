// The public iteration over a recording's events.
#include <optional>
#include <utility>

#include <jfr/reader.hpp>

#include "read/recording_state.hpp"
#include "scan/event_cursor.hpp"

namespace jfr {

struct Events::State {
  detail::scan::Selection selection;
  detail::read::ChunkStream chunks;
  std::weak_ptr<detail::read::RecordingState> recording;
  detail::read::ChunkPtr chunk = nullptr;
  std::optional<detail::scan::EventCursor> cursor = std::nullopt;
  std::optional<Event> event = std::nullopt;
};

Events::Events(std::unique_ptr<State> state) : state_(std::move(state)) {}
Events::Events(Events&& other) noexcept = default;
Events& Events::operator=(Events&& other) noexcept = default;
Events::~Events() = default;

Events::Iterator Events::begin() {
  if (current_ == nullptr) advance();
  Iterator first;
  first.events_ = this;
  return first;
}

void Events::advance() {
  current_ = nullptr;
  while (state_) {
    auto& cursor = state_->cursor;
    if (const auto node = cursor ? cursor->next() : std::nullopt) {
      current_ = &state_->event.emplace(*node);
      return;
    }
    state_->chunk.reset();
    state_->chunk = state_->chunks.next();
    if (state_->chunk) {
      cursor.emplace(*state_->chunk, state_->selection);
      continue;
    }
    const Status concluded = state_->selection.conclude();
    if (const auto recording = state_->recording.lock(); recording && !concluded)
      recording->refuse_pass(concluded.error());
    state_.reset();
  }
}

Events Recording::events(const Filter& filter) {
  auto selection = detail::scan::Selection::make(filter, *state_);
  if (!selection) {
    // A bad filter spoils only this pass. A failure to read is a problem of the recording.
    if (selection.error().code == ErrorCode::invalid_argument)
      state_->refuse_pass(selection.error());
    else
      state_->log().add(0, selection.error());
    return Events(nullptr);
  }
  return Events(std::make_unique<Events::State>(
      Events::State{*std::move(selection), state_->chunks(), state_}));
}

}  // namespace jfr

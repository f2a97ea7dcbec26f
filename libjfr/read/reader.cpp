#include <optional>
#include <utility>

#include <jfr/reader.hpp>

#include "read/event_cursor.hpp"
#include "read/recording_state.hpp"

namespace jfr {

struct Events::State {
  detail::Selection selection;
  detail::ChunkStream chunks;
  detail::ChunkPtr chunk = nullptr;
  std::optional<detail::EventCursor> cursor = std::nullopt;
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
    if (state_->chunk)
      cursor.emplace(*state_->chunk, state_->selection);
    else
      state_.reset();
  }
}

Result<Recording> Recording::open(const std::string& path, ReadOptions options) {
  return detail::RecordingState::open(path, std::move(options));
}

Result<Recording> Recording::from_memory(std::span<const std::uint8_t> bytes, std::string name,
                                         ReadOptions options) {
  return detail::RecordingState::from_memory(bytes, std::move(name), std::move(options));
}

Events Recording::events(const Filter& filter) {
  Result<detail::Selection> selection = detail::Selection::make(filter, *state_);
  if (!selection) {
    state_->log().add(0, selection.error());
    return Events(nullptr);
  }
  return Events(
      std::make_unique<Events::State>(Events::State{*std::move(selection), state_->chunks()}));
}

Status Recording::status() const {
  const std::vector<Error> all = problems();
  return all.empty() ? Status() : all.front();
}

std::vector<Error> Recording::problems() const { return state_->log().list(); }

}  // namespace jfr

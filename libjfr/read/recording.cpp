// The members of jfr::Recording that make no pass over its events.
#include <algorithm>
#include <utility>

#include <jfr/reader.hpp>

#include "read/all_types.hpp"
#include "read/recording_state.hpp"

namespace jfr {
namespace {

detail::read::RecordingState& ready_for_extra_pass(detail::read::RecordingState& state) {
  if (const Status repeatable = state.make_repeatable(); !repeatable)
    state.log().add(0, repeatable.error());
  return state;
}

}  // namespace

Result<Recording> Recording::open(const std::string& path, ReadOptions options) {
  return detail::read::RecordingState::open(path, std::move(options));
}

Result<Recording> Recording::open_all(std::span<const std::string> paths, ReadOptions options) {
  return detail::read::RecordingState::open_all(paths, std::move(options));
}

Result<Recording> Recording::from_memory(std::span<const std::uint8_t> bytes, std::string name,
                                         ReadOptions options) {
  return detail::read::RecordingState::from_memory(bytes, std::move(name), std::move(options));
}

Schema Recording::types() {
  const detail::read::AllTypes all(ready_for_extra_pass(*state_));
  Schema types;
  for (const detail::read::AllTypes::Entry& entry : all.entries())
    types.push_back(entry.type->declared);
  return types;
}

std::vector<ChunkInfo> Recording::chunks() {
  std::vector<ChunkInfo> all;
  detail::read::ChunkStream stream = ready_for_extra_pass(*state_).chunks();
  while (const detail::read::ChunkPtr chunk = stream.next()) {
    const detail::format::ChunkHeader& header = chunk->header();
    const TimeSpan span{Instant(std::chrono::nanoseconds(header.start_nanos)),
                        Instant(std::chrono::nanoseconds(chunk->end_nanos()))};
    all.push_back(
        {chunk->place().file, chunk->place().offset, header.size, span, header.finished()});
  }
  return all;
}

std::optional<TimeSpan> Recording::time_span() {
  std::optional<TimeSpan> whole;
  for (const ChunkInfo& chunk : chunks()) {
    const TimeSpan so_far = whole.value_or(chunk.span);
    whole = {std::min(so_far.start, chunk.span.start), std::max(so_far.end, chunk.span.end)};
  }
  return whole;
}

Status Recording::status() const {
  const std::vector<Error> all = problems();
  return all.empty() ? Status() : all.front();
}

std::vector<Error> Recording::problems() const { return state_->problems(); }

std::vector<std::string> Recording::notices() const { return state_->log().notices(); }

}  // namespace jfr

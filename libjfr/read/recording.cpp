// The members of jfr::Recording that make no pass over its events.
#include <utility>

#include <jfr/reader.hpp>

#include "read/recording_state.hpp"

namespace jfr {

Result<Recording> Recording::open(const std::string& path, ReadOptions options) {
  return detail::read::RecordingState::open(path, std::move(options));
}

Result<Recording> Recording::from_memory(std::span<const std::uint8_t> bytes, std::string name,
                                         ReadOptions options) {
  return detail::read::RecordingState::from_memory(bytes, std::move(name), std::move(options));
}

Status Recording::status() const {
  const std::vector<Error> all = problems();
  return all.empty() ? Status() : all.front();
}

std::vector<Error> Recording::problems() const { return state_->problems(); }

}  // namespace jfr

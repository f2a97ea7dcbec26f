// Copies the selected events of a recording to a transcoder, for scrub and merge.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <vector>

#include <jfr/rewrite.hpp>

#include "rewrite/transcoder.hpp"
#include "scan/selection.hpp"

namespace jfr::detail::rewrite {

struct EventCopy {
  /// An event is kept if it passes each of `include` and none of `exclude`. A setting that
  /// KeptSettings names need not pass `include`.
  std::vector<scan::Selection> include = {};
  std::vector<scan::Selection> exclude = {};
  /// If this is set, repeated chunks are left out, as RecordingState::chunks() describes.
  std::shared_ptr<read::RepeatedChunks> repeats = nullptr;
  /// These optional hooks are called in file order. `begin_chunk` is called for each chunk.
  /// `stack_for` is called for each sound event that is kept, and returns the stack to pass to
  /// Transcoder::add().
  std::function<void(const read::Chunk&)> begin_chunk = {};
  std::function<std::uint64_t(const read::Node&)> stack_for = {};
};

/// Gives each whole chunk to the transcoder, with the events that are kept. The output does not
/// depend on the number of threads.
Result<Scrubbed> copy_events(read::RecordingState& recording, const EventCopy& job,
                             Transcoder& transcoder);

}  // namespace jfr::detail::rewrite

// Offers a pass over a recording as an ArrowArrayStream.
//
// A pass pushes its batches, and a stream's consumer pulls them. So the pass runs on a thread of
// its own, and waits whenever the consumer has not yet taken the previous batch.
#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "arrow/messages.hpp"
#include "arrow/request.hpp"
#include "scan/selection.hpp"

namespace jfr::detail::arrow {

struct StreamPlan {
  /// No other stream may use it.
  std::shared_ptr<read::RecordingState> recording;
  Request request;
  scan::Selection selection;
  /// If this is set, the stream reads only that part of its one file.
  std::optional<ChunkRun> part;
  std::shared_ptr<Messages> messages;
  bool skip_damage = false;
  /// What an earlier pass found. The stream fails for these too.
  std::vector<Error> known_problems = {};
};

void export_stream(StreamPlan plan, ArrowArrayStream& out);

/// The first of the problems, which must not be empty, with the number of the others.
Error damage_error(const std::vector<Error>& problems);

}  // namespace jfr::detail::arrow

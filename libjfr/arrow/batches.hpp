// The two passes that turn a recording into Arrow record batches.
#pragma once

#include <algorithm>
#include <atomic>
#include <cstdint>
#include <functional>
#include <utility>

#include "arrow/array_builder.hpp"
#include "arrow/request.hpp"
#include "arrow/stack_ids.hpp"
#include "read/output_limit.hpp"
#include "scan/selection.hpp"

namespace jfr::detail::arrow {

/// Takes the next batch, or an empty holder only to be asked whether to go on. It may block, and it
/// returns false if no more batches are wanted.
using Deliver = std::function<bool(Owned<ArrowArray> batch)>;

/// What the threads of a pass share. They deliver and fail only while they commit, one at a time.
class Pass {
 public:
  Pass(const read::RecordingState& input, const Request& wanted, const scan::Selection& filter,
       Deliver receiver)
      : recording(input), request(wanted), selection(filter), deliver_(std::move(receiver)) {}

  /// Delivers the builder's rows, which were read from `chunk`, unless the pass has ended.
  void deliver(ArrayBuilder& table, const read::Chunk& chunk);
  /// Ends the pass. Only the first failure is kept.
  void fail(Error error) {
    if (!ended_.exchange(true)) status_ = std::move(error);
  }
  bool ended() const { return ended_; }
  const Status& status() const { return status_; }

  /// The most bytes that one batch may have, and the error for one that has more.
  std::uint64_t max_bytes() const {
    return std::min(recording.options().limits.table_size, kMaxArrayBytes);
  }
  Error size_error(const read::Chunk& chunk) const;

  const read::RecordingState& recording;
  const Request& request;
  const scan::Selection& selection;
  SharedStackIds stack_ids;

 private:
  Deliver deliver_;
  read::OutputLimit output_limit_;
  Status status_;
  std::atomic<bool> ended_ = false;
};

void make_event_batches(read::ChunkStream chunks, Pass& pass);

Field stacks_field();
void make_stack_batches(read::ChunkStream chunks, Pass& pass);

/// Runs whichever of the two the pass's request is for.
void make_batches(read::ChunkStream chunks, Pass& pass);

}  // namespace jfr::detail::arrow

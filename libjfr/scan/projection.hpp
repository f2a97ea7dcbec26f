// Turns the events of a recording into batches of columns, on several threads.
//
// A job says which field paths it wants of each event type, and is given batches with a column for
// each path. It never decodes a record itself.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "scan/batch.hpp"
#include "scan/slices.hpp"

namespace jfr::detail::scan {

using FieldPaths = std::vector<std::string_view>;

/// What a slice held of one event type.
struct TypeTally {
  const model::Layout* type = nullptr;
  /// The number of its records, whether they were wanted and sound or not.
  std::uint64_t events = 0;
  /// The wanted events that could not be decoded.
  LostEvents unsound = {};
};

/// One thread's part of a job. For each slice, its functions are called in the order below.
class BatchConsumer {
 public:
  BatchConsumer() = default;
  BatchConsumer(const BatchConsumer&) = delete;
  BatchConsumer& operator=(const BatchConsumer&) = delete;
  BatchConsumer(BatchConsumer&&) = delete;
  BatchConsumer& operator=(BatchConsumer&&) = delete;
  virtual ~BatchConsumer() = default;

  /// Begins a slice of this chunk. The consumer must forget all that it has not committed, because
  /// a slice whose start was guessed wrongly is begun again.
  virtual void start(const read::Chunk& chunk) = 0;
  /// The paths that it wants of a type, or nothing to have those events only counted. This is asked
  /// at the slice's first event of the type.
  virtual std::optional<FieldPaths> paths_of(const model::Layout& type) = 0;
  /// Takes the next sound events of one type. The events of a type come in file order.
  virtual void consume(const Batch& batch) = 0;
  /// Adds the slice's results to the job's. Slices commit one at a time, in file order. `types` has
  /// the types that had events. The unsound events that are added to `lost` get reported.
  virtual void commit(const Slice& slice, std::span<const TypeTally> types, LostEvents& lost) = 0;
  /// Does any work that needs no order, in parallel again. The slice's chunk and batches are still
  /// alive. Returning false stops the pass.
  virtual bool finish() { return true; }
};

/// Makes one pass over the chunks. Each thread calls `make_consumer` once.
void project(read::ChunkStream chunks, unsigned threads,
             const std::function<std::unique_ptr<BatchConsumer>()>& make_consumer,
             std::size_t slice_size = SliceStream::kSliceSize);

}  // namespace jfr::detail::scan

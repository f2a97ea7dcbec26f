// Hands events to the printing threads in batches, in the order that each format needs.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <vector>

#include <jfr/print.hpp>

#include "read/chunk_stream.hpp"
#include "read/node.hpp"
#include "scan/selection.hpp"

namespace jfr::detail::print {

/// Events for one thread to render.
struct Batch {
  struct Item {
    const read::Chunk* chunk;
    const model::Layout* type;
    const std::uint8_t* payload;
    std::uint32_t first_context = 0;
    std::uint32_t context_count = 0;

    read::Node event() const { return read::event_node(*chunk, *type, payload); }
  };

  std::vector<Item> items;
  std::vector<read::Node> contexts;
  /// Keeps the chunks alive that the other members point into.
  std::vector<read::ChunkPtr> chunks;

  void keep(const read::ChunkPtr& chunk) {
    if (chunks.empty() || chunks.back() != chunk) chunks.push_back(chunk);
  }
};

class BatchSource {
 public:
  BatchSource() = default;
  BatchSource(const BatchSource&) = delete;
  BatchSource& operator=(const BatchSource&) = delete;
  BatchSource(BatchSource&&) = delete;
  BatchSource& operator=(BatchSource&&) = delete;
  virtual ~BatchSource() = default;

  /// Adds up to `count` events to an empty batch. The batch stays empty only at the end.
  virtual void fill(Batch& batch, std::size_t count) = 0;
};

/// Returns each chunk in turn, or the new part of a live chunk, and then a null chunk.
using NextChunk = std::function<read::ChunkRest()>;

std::unique_ptr<BatchSource> in_file_order(NextChunk next, const scan::Selection& selection);
/// Sorts the events of each chunk by their end time, as the JDK's JSON and XML do.
std::unique_ptr<BatchSource> sorted_by_chunk(NextChunk next, const scan::Selection& selection);
/// Sorts events by their end time across chunks, and gives each its contexts, as the JDK's text
/// does.
std::unique_ptr<BatchSource> along_timeline(read::ChunkStream chunks,
                                            const scan::Selection& selection);

/// Prints all events of `source` as a complete document.
Status print_batches(BatchSource& source, const PrintOptions& options, unsigned threads,
                     const Output& output);

}  // namespace jfr::detail::print

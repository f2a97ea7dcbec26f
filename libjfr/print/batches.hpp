// The order in which each format shows events.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <vector>

#include <jfr/print.hpp>

#include "read/chunk_stream.hpp"
#include "read/node.hpp"
#include "scan/event_cursor.hpp"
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
  std::vector<read::ChunkPtr> chunks;  ///< Keeps alive what the others point into.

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

  /// Adds up to `count` events to an empty batch; none only at the end.
  virtual void fill(Batch& batch, std::size_t count) = 0;
};

/// Gives chunks, or the parts of them that are new, and then a null one.
using NextChunk = std::function<read::ChunkRest()>;

std::unique_ptr<BatchSource> in_file_order(NextChunk next, const scan::Selection& selection);
/// Chunk by chunk, each by end time: the order of the JDK's JSON and XML.
std::unique_ptr<BatchSource> sorted_by_chunk(NextChunk next, const scan::Selection& selection);
/// By end time across chunks, with each event's contexts: the order of the JDK's text.
std::unique_ptr<BatchSource> along_timeline(read::ChunkStream chunks,
                                            const scan::Selection& selection);

/// Prints all that `source` gives, as a whole document.
Status print_batches(BatchSource& source, const PrintOptions& options, unsigned threads,
                     const Output& output);

}  // namespace jfr::detail::print

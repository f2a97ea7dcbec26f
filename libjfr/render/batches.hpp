// The order in which each format shows events.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "read/chunk_stream.hpp"
#include "read/node.hpp"
#include "read/selection.hpp"

namespace jfr::detail {

/// Events for one thread to render.
struct Batch {
  struct Item {
    const Chunk* chunk;
    const Layout* type;
    const std::uint8_t* payload;
    std::uint32_t first_context = 0;
    std::uint32_t context_count = 0;

    Node event() const { return event_node(*chunk, *type, payload); }
  };

  std::vector<Item> items;
  std::vector<Node> contexts;
  std::vector<ChunkPtr> chunks;  ///< Keeps alive what the others point into.

  void keep(const ChunkPtr& chunk) {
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

std::unique_ptr<BatchSource> in_file_order(ChunkStream chunks, const Selection& selection);
/// Chunk by chunk, each by end time: the order of the JDK's JSON and XML.
std::unique_ptr<BatchSource> sorted_by_chunk(ChunkStream chunks, const Selection& selection);
/// By end time across chunks, with each event's contexts: the order of the JDK's text.
std::unique_ptr<BatchSource> along_timeline(ChunkStream chunks, const Selection& selection);

}  // namespace jfr::detail

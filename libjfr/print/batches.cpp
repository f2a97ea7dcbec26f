#include "print/batches.hpp"

#include <algorithm>
#include <optional>
#include <utility>

#include "scan/event_cursor.hpp"

namespace jfr::detail::print {
namespace {

class FileOrder final : public BatchSource {
 public:
  FileOrder(NextChunk next, const scan::Selection& selection)
      : next_chunk_(std::move(next)), selection_(selection) {}

  void fill(Batch& batch, std::size_t count) override {
    while (batch.items.size() < count) {
      if (const std::optional<read::Node> event = cursor_ ? cursor_->next() : std::nullopt) {
        batch.keep(chunk_);
        batch.items.push_back({event->chunk, event->type, event->at});
        continue;
      }
      cursor_.reset();
      chunk_.reset();
      if (!batch.items.empty()) return;
      const read::ChunkRest rest = next_chunk_();
      chunk_ = rest.chunk;
      if (!chunk_) return;
      cursor_.emplace(*chunk_, selection_).start_at(rest.offset);
    }
  }

 private:
  NextChunk next_chunk_;
  const scan::Selection& selection_;
  read::ChunkPtr chunk_;
  std::optional<scan::EventCursor> cursor_;
};

class SortedByChunk final : public BatchSource {
 public:
  SortedByChunk(NextChunk next, const scan::Selection& selection)
      : next_chunk_(std::move(next)), selection_(selection) {}

  void fill(Batch& batch, std::size_t count) override {
    while (next_ == events_.size()) {
      chunk_.reset();
      const read::ChunkRest rest = next_chunk_();
      chunk_ = rest.chunk;
      if (!chunk_) return;
      load(rest.offset);
    }
    batch.keep(chunk_);
    for (; next_ < events_.size() && batch.items.size() < count; ++next_) {
      batch.items.push_back({chunk_.get(), events_[next_].type, events_[next_].payload});
    }
  }

 private:
  struct Entry {
    std::int64_t end_ticks;
    const model::Layout* type;
    const std::uint8_t* payload;
  };

  void load(std::uint64_t offset) {
    events_.clear();
    next_ = 0;
    scan::EventCursor cursor(*chunk_, selection_);
    cursor.start_at(offset);
    while (const std::optional<read::Node> event = cursor.next()) {
      events_.push_back({read::ticks_of(*event).end(), event->type, event->at});
    }
    std::ranges::sort(events_, {},
                      [](const Entry& entry) { return std::pair(entry.end_ticks, entry.payload); });
  }

  NextChunk next_chunk_;
  const scan::Selection& selection_;
  read::ChunkPtr chunk_;
  std::vector<Entry> events_;
  std::size_t next_ = 0;
};

}  // namespace

std::unique_ptr<BatchSource> in_file_order(NextChunk next, const scan::Selection& selection) {
  return std::make_unique<FileOrder>(std::move(next), selection);
}

std::unique_ptr<BatchSource> sorted_by_chunk(NextChunk next, const scan::Selection& selection) {
  return std::make_unique<SortedByChunk>(std::move(next), selection);
}

}  // namespace jfr::detail::print

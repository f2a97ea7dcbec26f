// Puts events in the order of `jfr print`. They wait in a heap, and once it holds a million, they
// leave it in the order of their end times.
#include <algorithm>
#include <map>
#include <optional>
#include <unordered_map>
#include <utility>

#include "print/batches.hpp"
#include "scan/event_cursor.hpp"

namespace jfr::detail::print {
namespace {

constexpr std::size_t kWindow = 1'000'000;
// The JDK has no such limit, but without it a few events could keep every chunk in memory.
constexpr std::uint64_t kMaxHeldBytes = std::uint64_t{32} << 20;

// An entry of the heap: the time at which an event is printed, or at which its context begins or
// ends.
struct Mark {
  enum class What : std::uint8_t { context_begins, context_ends, print };

  std::int64_t nanos;
  std::uint64_t packed;  // its record's position, and What in the two lowest bits

  std::uint64_t position() const { return packed >> 2; }
  What what() const { return static_cast<What>(packed & 3); }

  // A context that begins at exactly an event's time covers that event.
  bool before(const Mark& other) const {
    if (nanos != other.nanos) return nanos < other.nanos;
    return what() == What::context_begins && other.what() != What::context_begins;
  }
};

// The order in which equal times leave a heap depends on how the heap moves its elements. The
// textbook algorithm gives the JDK's order, but std::push_heap and std::pop_heap do not.
class Heap {
 public:
  Heap() { marks_.reserve(kWindow + 3); }
  std::size_t size() const { return marks_.size(); }

  void push(const Mark& mark) {
    std::size_t hole = marks_.size();
    marks_.push_back(mark);
    for (; hole > 0 && mark.before(marks_[(hole - 1) / 2]); hole = (hole - 1) / 2)
      marks_[hole] = marks_[(hole - 1) / 2];
    marks_[hole] = mark;
  }

  Mark pop() {
    const Mark first = marks_.front();
    const Mark last = marks_.back();
    const std::size_t size = marks_.size() - 1;
    std::size_t hole = 0;
    for (std::size_t child = 1; child < size; child = 2 * hole + 1) {
      child += child + 1 < size && marks_[child + 1].before(marks_[child]) ? 1 : 0;
      if (!marks_[child].before(last)) break;
      marks_[hole] = marks_[child];
      hole = child;
    }
    marks_[hole] = last;
    marks_.pop_back();
    return first;
  }

 private:
  std::vector<Mark> marks_;
};

class Timeline final : public BatchSource {
 public:
  Timeline(read::ChunkStream chunks, const scan::Selection& selection)
      : chunks_(std::move(chunks)), selection_(selection) {}

  void fill(Batch& batch, std::size_t count) override {
    while (batch.items.size() < count) {
      while (heap_.size() <= kWindow && !exhausted_ && (cursor_ || held_bytes_ <= kMaxHeldBytes))
        read_event();
      if (heap_.size() == 0) return;
      const Mark mark = heap_.pop();
      const auto held = std::prev(held_.upper_bound(mark.position()));
      act(mark, held->second.chunk, batch);
      // A batch keeps its chunks alive, so it ends whenever a chunk is done, to let that chunk be
      // freed.
      if (release(held) && !batch.items.empty()) return;
    }
  }

 private:
  // A chunk lives while it is being read or has marks in the heap.
  struct Held {
    read::ChunkPtr chunk;
    std::size_t users = 1;
  };
  struct Context {
    read::ChunkPtr chunk;
    read::Node event;
  };

  using HeldChunks = std::map<std::uint64_t, Held>;  // by position

  // Returns true if that was the chunk's last user.
  bool release(HeldChunks::iterator held) {
    if (--held->second.users > 0) return false;
    held_bytes_ -= held->second.chunk->header().size;
    held_.erase(held);
    return true;
  }

  void read_event() {
    if (!cursor_) {
      const read::ChunkPtr chunk = chunks_.next();
      exhausted_ = !chunk;
      if (exhausted_) return;
      reading_ = held_.emplace(chunk->place().position, Held{chunk}).first;
      held_bytes_ += chunk->header().size;
      cursor_ = std::make_unique<scan::EventCursor>(*chunk, selection_, true);
    }
    const std::optional<read::Node> event = cursor_->next();
    if (!event) {
      cursor_.reset();
      release(reading_);
      return;
    }
    const read::EventTicks ticks = read::ticks_of(*event);
    const auto mark = [&](std::int64_t at, Mark::What what) {
      const std::int64_t nanos = event->chunk->clock().as_the_jdk_rounds().time(at);
      heap_.push({nanos, event->chunk->position_of(cursor_->record().begin) << 2 |
                             static_cast<unsigned>(what)});
      ++reading_->second.users;
    };
    if (event->type->contextual) {
      mark(ticks.start, Mark::What::context_begins);
      mark(ticks.end(), Mark::What::context_ends);
    }
    if (cursor_->selected()) mark(ticks.end(), Mark::What::print);
  }

  static std::optional<std::int64_t> thread_id(const read::Node& event) {
    const read::Node thread = read::thread_of(event);
    return read::is_null(thread) ? std::nullopt
                                 : std::optional(static_cast<std::int64_t>(thread.key));
  }

  void act(const Mark& mark, const read::ChunkPtr& chunk, Batch& batch) {
    const std::optional<format::Record> record = format::read_record(
        chunk->begin() + (mark.position() - chunk->place().position), chunk->end());
    const model::Layout* const found = record ? chunk->plans().types().find(record->type) : nullptr;
    if (!record || found == nullptr || !found->defect.empty())
      return;  // a mapped file was changed while it was being read
    const model::Layout& type = *found;
    const read::Node event = read::event_node(*chunk, type, record->payload);
    if (mark.what() == Mark::What::print) {
      batch.keep(chunk);
      batch.items.push_back({chunk.get(), &type, event.at});
      if (!contexts_.empty() && !type.contextual) add_contexts(event, batch);
      return;
    }
    const std::optional<std::int64_t> thread = thread_id(event);
    if (!thread) return;
    std::vector<Context>& open = contexts_[*thread];
    if (mark.what() == Mark::What::context_begins) {
      open.push_back({chunk, event});
      return;
    }
    // Contexts nest, so the one that ends is nearly always the last.
    const auto ended = std::ranges::find_if(
        open.rbegin(), open.rend(), [&](const Context& each) { return each.event.at == event.at; });
    if (ended != open.rend()) open.erase(std::next(ended).base());
    if (open.empty()) contexts_.erase(*thread);
  }

  void add_contexts(const read::Node& event, Batch& batch) {
    const std::optional<std::int64_t> thread = thread_id(event);
    const auto open = thread ? contexts_.find(*thread) : contexts_.end();
    if (open == contexts_.end()) return;
    batch.items.back().first_context = static_cast<std::uint32_t>(batch.contexts.size());
    batch.items.back().context_count = static_cast<std::uint32_t>(open->second.size());
    for (const Context& context : open->second) {
      batch.keep(context.chunk);
      batch.contexts.push_back(context.event);
    }
  }

  read::ChunkStream chunks_;
  const scan::Selection& selection_;
  std::unique_ptr<scan::EventCursor> cursor_;
  bool exhausted_ = false;
  HeldChunks held_;
  HeldChunks::iterator reading_;
  std::uint64_t held_bytes_ = 0;
  Heap heap_;
  std::unordered_map<std::int64_t, std::vector<Context>> contexts_;  // by thread
};

}  // namespace

std::unique_ptr<BatchSource> along_timeline(read::ChunkStream chunks,
                                            const scan::Selection& selection) {
  return std::make_unique<Timeline>(std::move(chunks), selection);
}

}  // namespace jfr::detail::print

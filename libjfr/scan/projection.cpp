#include "scan/projection.hpp"

#include <utility>

namespace jfr::detail::scan {
namespace {

// One thread's scanner for scan_in_slices(). It fills a batch for each type that is wanted.
class Projection {
 public:
  explicit Projection(std::unique_ptr<BatchConsumer> consumer) : consumer_(std::move(consumer)) {}

  void start(const read::Chunk& chunk) {
    chunk_ = &chunk;
    types_.clear();
    types_.resize(chunk.plans().types().layouts().size());
    tallies_.clear();
    consumer_->start(chunk);
  }

  void event(const model::Layout& type, const format::Record& record) {
    TypeState& state = types_[type.index];
    ++state.events;
    // Passing a copy lets the caller's loop keep `record` in registers.
    if (!state.only_counted) add(type, state, format::Record(record));
  }
  static void other(const format::Record& /*record*/) {}

  void end() {
    for (TypeTally& tally : tallies_) {
      const TypeState& state = types_[tally.type->index];
      tally.events = state.events;
      if (state.batch && state.batch->size() > 0) consumer_->consume(*state.batch);
    }
  }

  void commit(const Slice& slice, LostEvents& lost) { consumer_->commit(slice, tallies_, lost); }
  bool finish() { return consumer_->finish(); }

 private:
  struct TypeState {
    std::uint64_t events = 0;
    bool only_counted = false;
    std::unique_ptr<Batch> batch;  // null until a wanted event has come
    std::size_t tally = 0;         // its position in tallies_
  };

  [[gnu::noinline]] void ask_consumer(const model::Layout& type, TypeState& state) {
    state.tally = tallies_.size();
    tallies_.push_back({&type});
    if (const std::optional<FieldPaths> paths = consumer_->paths_of(type))
      state.batch = std::make_unique<Batch>(*chunk_, type, *paths);
    state.only_counted = !state.batch;
  }

  [[gnu::noinline]] void add(const model::Layout& type, TypeState& state,
                             const format::Record& record) {
    if (!state.batch) ask_consumer(type, state);
    if (state.only_counted) return;
    Batch& batch = *state.batch;
    if (!batch.add(record)) {
      tallies_[state.tally].unsound.check(*chunk_, type, record);  // finds the cause
    } else if (batch.full()) {
      consumer_->consume(batch);
      batch.clear();
    }
  }

  std::unique_ptr<BatchConsumer> consumer_;
  const read::Chunk* chunk_ = nullptr;
  std::vector<TypeState> types_;  // by Layout::index
  std::vector<TypeTally> tallies_;
};

}  // namespace

void project(read::ChunkStream chunks, unsigned threads,
             const std::function<std::unique_ptr<BatchConsumer>()>& make_consumer,
             std::size_t slice_size) {
  scan_in_slices(
      std::move(chunks), threads, [&] { return Projection(make_consumer()); }, slice_size);
}

}  // namespace jfr::detail::scan

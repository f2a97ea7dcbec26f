#include "rewrite/requested_stacks.hpp"

#include <algorithm>
#include <iterator>
#include <memory>

#include "scan/projection.hpp"

namespace jfr::detail::rewrite {

// Gathers the requests of a slice. Their stacks are named in file order, because a stack's number
// decides between requests with the same userData and time.
class RequestedStacks::Collector final : public scan::BatchConsumer {
 public:
  Collector(std::vector<Request>& requests, scan::StackNamer& namer)
      : requests_(requests), namer_(namer) {}

  void start(const read::Chunk& chunk) override {
    chunk_ = &chunk;
    found_.clear();
  }

  std::optional<scan::FieldPaths> paths_of(const model::Layout& type) override {
    if (type.name() != model::kRequestType) return std::nullopt;
    const bool timed = chunk_->plans().event_fields(type).start_time < type.slots.size();
    return scan::FieldPaths{"userData", timed ? model::kStartTime : "", model::kStackTrace};
  }

  void consume(const scan::Batch& batch) override {
    const scan::Column user_data = batch.column(0);
    const scan::Column start = batch.column(1);
    const scan::Column stacks = batch.column(2);
    for (std::size_t row = 0; row < batch.size(); ++row) {
      const read::Node stack = stacks.value(row);
      if (read::is_null(stack)) continue;
      const std::int64_t ticks = start.exists() ? start.integer(row) : chunk_->header().start_ticks;
      found_.push_back({user_data.integer(row), chunk_->clock().time(ticks), stack});
    }
  }

  void commit(const scan::Slice& slice, std::span<const scan::TypeTally> types,
              scan::LostEvents& lost) override {
    for (const scan::TypeTally& type : types) lost.add(type.unsound);
    namer_.start(*slice.chunk);
    for (const Found& each : found_)
      requests_.push_back({each.user_data, each.nanos, namer_.stack(each.stack)});
  }

 private:
  struct Found {
    std::int64_t user_data;
    std::int64_t nanos;
    read::Node stack;
  };

  std::vector<Request>& requests_;
  scan::StackNamer& namer_;
  const read::Chunk* chunk_ = nullptr;
  std::vector<Found> found_;
};

Status RequestedStacks::add(read::RecordingState& recording) {
  // Naming is most of the work and runs in order, so more threads would only hold more chunks.
  constexpr unsigned kMaxThreads = 2;
  scan::StackNamer namer(table_);
  scan::project(recording.chunks(), std::min(recording.threads(), kMaxThreads),
                [&] { return std::make_unique<Collector>(requests_, namer); });
  return namer.over_limit() ? scan::StackTable::size_error(recording.name()) : Status();
}

void RequestedStacks::sort() {
  std::ranges::sort(requests_);
  names_ = table_.take();
}

std::optional<std::uint32_t> RequestedStacks::find(std::int64_t user_data,
                                                   std::int64_t nanos) const {
  const auto same = std::ranges::equal_range(requests_, user_data, {}, &Request::user_data);
  if (same.empty()) return std::nullopt;
  const auto after = std::ranges::lower_bound(same, nanos, {}, &Request::nanos);
  if (after == same.begin()) return after->stack;
  const auto before = std::prev(after);
  const bool earlier = after == same.end() || format::wrapping_sub(nanos, before->nanos) <
                                                  format::wrapping_sub(after->nanos, nanos);
  return (earlier ? before : after)->stack;
}

std::uint64_t RequestedStacks::text_size(std::uint32_t number) const {
  std::uint64_t size = 0;
  for (const std::uint32_t each : names_.stacks[number].frames) {
    const scan::NamedFrame& frame = names_.frames[each];
    for (const std::uint32_t text :
         {frame.class_name, frame.method_name, frame.descriptor, frame.frame_type})
      size += names_.texts[text].size();
  }
  return size;
}

Datum RequestedStacks::stack(std::uint32_t number) const {
  const std::vector<std::string>& texts = names_.texts;
  List frames;
  for (const std::uint32_t each : names_.stacks[number].frames) {
    const scan::NamedFrame& frame = names_.frames[each];
    const std::string& descriptor = texts[frame.descriptor];
    const Fields method = {
        {"type", Fields{{"name", texts[frame.class_name]}}},
        {"name", texts[frame.method_name]},
        {"descriptor", model::is_method_descriptor(descriptor) ? descriptor : "()V"},
        {"modifiers", frame.modifiers},
        {"hidden", frame.hidden}};
    frames.emplace_back(Fields{{"method", method},
                               {"lineNumber", static_cast<std::int32_t>(frame.line)},
                               {"bytecodeIndex", static_cast<std::int32_t>(frame.bytecode_index)},
                               {"type", texts[frame.frame_type]}});
  }
  return Fields{{"truncated", names_.stacks[number].truncated}, {"frames", std::move(frames)}};
}

}  // namespace jfr::detail::rewrite

#include "unwind/libraries.hpp"

#include <algorithm>
#include <bit>

namespace jfr::detail::unwind {

/// The code segments, sorted by address, under a sequence lock. Only a reader that sleeps through a
/// whole refresh can meet the writer, because the current snapshot is never written.
struct Libraries::Snapshot {
  struct Segment {
    std::atomic<std::uintptr_t> start;
    std::atomic<std::uintptr_t> end;
    std::atomic<std::uintptr_t> index_header;
    std::atomic<std::uint32_t> index_count;
  };

  explicit Snapshot(std::size_t capacity) : segments(capacity) {}

  bool find(std::uintptr_t pc, FdeIndex& index) const noexcept {
    std::size_t first = 0;
    std::size_t count = size;
    if (count == 0) return false;
    while (count > 1) {
      const std::size_t half = count / 2;
      if (segments[first + half].start <= pc) first += half;
      count -= half;
    }
    const Segment& segment = segments[first];
    index = {.header = segment.index_header, .count = segment.index_count};
    return segment.start <= pc && pc < segment.end;
  }

  std::atomic<std::uint64_t> version = 0;  ///< Odd while it is written.
  std::atomic<std::size_t> size = 0;
  std::vector<Segment> segments;
};

Libraries::Libraries() : rules_(std::make_unique<RuleCache>()) {}
Libraries::~Libraries() = default;

Libraries::Snapshot& Libraries::spare_snapshot(std::size_t size) {
  if (spare_ == nullptr || spare_->segments.size() < size)
    spare_ = snapshots_.emplace_back(std::make_unique<Snapshot>(std::bit_ceil(size))).get();
  return *spare_;
}

void Libraries::refresh() {
  const std::lock_guard lock(mutex_);
  const LoaderCounts counts = loader_counts();
  if (counts == counts_ && current_ != nullptr) return;

  std::vector<std::pair<LoadedObject::Segment, FdeIndex>> code;
  for (const LoadedObject& object : loaded_objects()) {
    for (const LoadedObject::Segment& segment : object.code)
      code.emplace_back(segment, object.index);
  }
  std::ranges::sort(code, {}, [](const auto& entry) { return entry.first.start; });

  Snapshot& next = spare_snapshot(code.size());
  ++next.version;
  for (std::size_t i = 0; i < code.size(); ++i) {
    next.segments[i].start = code[i].first.start;
    next.segments[i].end = code[i].first.end;
    next.segments[i].index_header = code[i].second.header;
    next.segments[i].index_count = code[i].second.count;
  }
  next.size = code.size();
  ++next.version;
  spare_ = current_.exchange(&next);
  if (counts.unloads != counts_.unloads) rules_->clear();
  counts_ = counts;
}

bool Libraries::find(std::uintptr_t pc, FdeIndex& index) const noexcept {
  constexpr int kAttempts = 4;
  for (int attempt = 0; attempt < kAttempts; ++attempt) {
    const Snapshot* const snapshot = current_;
    if (snapshot == nullptr) break;
    const std::uint64_t version = snapshot->version;
    const bool found = snapshot->find(pc, index);
    if (version % 2 == 0 && snapshot->version == version) return found;
  }
  return false;
}

bool Libraries::contains(std::uintptr_t pc) const noexcept {
  FdeIndex index;
  return find(pc, index);
}

}  // namespace jfr::detail::unwind

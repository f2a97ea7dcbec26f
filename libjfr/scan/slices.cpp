#include "scan/slices.hpp"

namespace jfr::detail::scan {
namespace {

// The search begins this far before the slice. A walk from a wrong address soon fails or falls into
// step with the true records.
constexpr std::size_t kSearchDistance = 2048;
constexpr std::size_t kMinRecordsInARow = 8;

// Walks the records from `at`, and returns the first one at `goal` or later. The result is null
// unless the walk finds only events, and at least kMinRecordsInARow of them.
const std::uint8_t* walk_to(const read::Chunk& chunk, const std::uint8_t* at,
                            const std::uint8_t* goal) {
  const std::uint8_t* arrival = nullptr;
  for (std::size_t records = 0; arrival == nullptr || records < kMinRecordsInARow; ++records) {
    const std::optional<format::Record> record = format::read_record(at, chunk.end());
    const model::Layout* type = record ? chunk.plans().types().find(record->type) : nullptr;
    if (!record || type == nullptr || !type->is_event()) return nullptr;
    at = record->end;
    if (arrival == nullptr && at >= goal) arrival = at;
  }
  return arrival;
}

}  // namespace

const std::uint8_t* Slice::guess_start() const {
  if (is_first()) return from;
  for (const std::uint8_t* at = from - kSearchDistance; at < from; ++at) {
    if (const std::uint8_t* start = walk_to(*chunk, at, from)) return start;
  }
  return nullptr;
}

std::optional<Slice> SliceStream::next() {
  if (!rest_.chunk) {
    rest_.chunk = ahead_.valid() ? ahead_.get() : chunks_.next();
    if (!rest_.chunk) return std::nullopt;
    rest_.from = rest_.chunk->first_new_record();
    rest_.to = rest_.chunk->end();
  }
  const auto left = static_cast<std::size_t>(rest_.to - rest_.from);
  if (left < (rest_.is_first() ? 4 : 2) * size_) return std::exchange(rest_, {});
  if (read_ahead_ && !ahead_.valid()) {
    ahead_ =
        std::async(std::launch::async | std::launch::deferred, [this] { return chunks_.next(); });
  }
  const std::uint8_t* const from = std::exchange(rest_.from, rest_.from + size_);
  return Slice{rest_.chunk, from, rest_.from};
}

}  // namespace jfr::detail::scan

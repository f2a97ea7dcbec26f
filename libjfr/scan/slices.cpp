#include "scan/slices.hpp"

namespace jfr::detail::scan {
namespace {

// A wrong start soon runs into nonsense or into the true records, so the search begins early.
constexpr std::size_t kRunUp = 2048;
constexpr std::size_t kConvincingRecords = 8;

// The first record at `goal` or later, if a run of events leads there from `at`.
const std::uint8_t* run_up(const read::Chunk& chunk, const std::uint8_t* at,
                           const std::uint8_t* goal) {
  const std::uint8_t* arrival = nullptr;
  for (std::size_t records = 0; arrival == nullptr || records < kConvincingRecords; ++records) {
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
  for (const std::uint8_t* at = from - kRunUp; at < from; ++at) {
    if (const std::uint8_t* start = run_up(*chunk, at, from)) return start;
  }
  return nullptr;
}

std::optional<Slice> SliceStream::next() {
  if (!rest_.chunk) {
    rest_.chunk = chunks_.next();
    if (!rest_.chunk) return std::nullopt;
    rest_.from = rest_.chunk->first_record();
    rest_.to = rest_.chunk->end();
  }
  const auto left = static_cast<std::size_t>(rest_.to - rest_.from);
  if (left < (rest_.is_first() ? 4 : 2) * size_) return std::exchange(rest_, {});
  const std::uint8_t* const from = std::exchange(rest_.from, rest_.from + size_);
  return Slice{rest_.chunk, from, rest_.from};
}

}  // namespace jfr::detail::scan

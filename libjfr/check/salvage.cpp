#include "check/salvage.hpp"

#include <algorithm>
#include <optional>

#include "format/strings.hpp"
#include "read/node.hpp"

namespace jfr::detail {
namespace {

// A run of this many exact records is taken for the real thing.
constexpr int kConvincingRun = 3;
// How many times its size a search may go through a chunk.
constexpr std::size_t kSearchEffort = 64;

bool has_content(Bytes bytes) {
  return std::ranges::any_of(bytes, [](std::uint8_t byte) { return byte != 0; });
}

class RecordSearch {
 public:
  RecordSearch(const Piece& piece, const Chunk& chunk, Salvage& result)
      : chunk_(chunk),
        result_(result),
        effort_(kSearchEffort * piece.size),
        flushed_(chunk.begin() + (piece.never_flushed()
                                      ? ChunkHeader::kSize
                                      : std::clamp<std::uint64_t>(piece.header.size,
                                                                  ChunkHeader::kSize, piece.size))),
        cut_(piece.size < piece.header.size) {}

  // Gives the checkpoints.
  std::vector<Record> run() {
    const std::uint8_t* at = chunk_.first_record();
    if (!result_.borrowed_types && framing_holds()) {
      for (auto record = read_record(at, flushed_); record;
           record = read_record(record->end, flushed_))
        take(*record);
      at = flushed_;
      result_.intact = at == chunk_.end() && !cut_ && chunk_.header().finished();
    }
    while (at != chunk_.end()) {
      const std::optional<Record> record = read_record(at, chunk_.end());
      if (record && is_exact(*record)) {
        take(*record);
        at = record->end;
      } else if (const std::uint8_t* next = pass_unknown_events(at)) {
        at = next;
      } else {
        at = step_over(at, record.has_value());
      }
    }
    return std::move(checkpoints_);
  }

 private:
  bool framing_holds() const {
    const std::uint8_t* at = chunk_.first_record();
    while (const std::optional<Record> record = read_record(at, flushed_)) at = record->end;
    return at == flushed_;
  }

  const Layout* event_type(TypeId id) const {
    const Layout* type = chunk_.plans().types().find(id);
    return type != nullptr && type->is_event() && type->defect.empty() ? type : nullptr;
  }

  void take(const Record& record) {
    if (record.type == kCheckpointRecord) checkpoints_.push_back(record);
    if (record.type < kFirstTypeId) return;
    const Layout* type = event_type(record.type);
    Cursor cursor = record.cursor();
    if (type != nullptr) chunk_.plans().skip_value(*type, cursor);
    if (type == nullptr || !cursor.ok()) {
      ++result_.bad_events;
      return;
    }
    result_.events.push_back(record);
    result_.past_flush += record.begin >= flushed_ ? 1 : 0;
  }

  bool starts_as_checkpoint(const Record& record) const {
    Cursor cursor = record.cursor();
    const CheckpointHead head = CheckpointHead::read(cursor);
    return record.type == kCheckpointRecord && cursor.ok() && head.previous <= 0 &&
           head.previous >= chunk_.first_record() - record.begin && head.kind < 16;
  }

  // Whether the record's contents bear its size out.
  bool is_exact(const Record& record) {
    Cursor cursor = record.cursor();
    bool exact = false;
    if (record.type == kMetadataRecord) {
      for (int i = 0; i < 3; ++i) cursor.varint();
      const std::size_t strings = cursor.count();
      std::string scratch;
      for (std::size_t i = 0; i < strings && cursor.ok(); ++i)
        exact |= read_string(cursor, scratch) == "root";
      exact &= cursor.ok();
    } else if (starts_as_checkpoint(record)) {
      const std::size_t pools = CheckpointHead::read(cursor).pools;
      const std::uint8_t* reached = cursor.at();
      const auto ignore = [](const auto&... /*pool*/) {};
      const auto reach = [&](const Layout& /*type*/, std::uint64_t /*key*/,
                             const std::uint8_t* /*begin*/,
                             Bytes value) { reached = value.data() + value.size(); };
      // An empty pool takes a few bytes too.
      exact = walk_checkpoint(chunk_.plans(), record, ignore, reach).empty() &&
              static_cast<std::size_t>(record.end - reached) <= 4 * pools;
      cursor.take(cursor.remaining());
    } else if (const Layout* type = event_type(record.type)) {
      chunk_.plans().skip_value(*type, cursor);
      exact = cursor.ok() && cursor.remaining() == 0;
    }
    if (!exact) effort_ -= std::min(effort_, static_cast<std::size_t>(cursor.at() - record.begin));
    return exact;
  }

  bool in_time(const Record& record) const {
    std::int64_t ticks = static_cast<std::int64_t>(record.cursor().varint());
    if (const Layout* type = event_type(record.type))
      ticks = ticks_of(event_node(chunk_, *type, record.payload)).end();
    const std::int64_t nanos =
        chunk_.clock().span(wrapping_sub(ticks, chunk_.header().start_ticks));
    return nanos >= 0 && nanos - kNanosPerSecond <= chunk_.header().duration_nanos;
  }

  // Constants are full of bytes that could pass for one event, but not for a run at the right time.
  bool records_start_at(const std::uint8_t* at) {
    for (int run = 0; run < kConvincingRun && at != flushed_; ++run) {
      const std::optional<Record> record = read_record(at, flushed_);
      if (!record) return false;
      const auto offset = static_cast<std::uint64_t>(at - chunk_.begin());
      if (offset == chunk_.header().checkpoint_offset || offset == chunk_.header().metadata_offset)
        return true;
      if (!is_exact(*record)) return false;
      effort_ -= std::min(effort_, record->size());
      if (!in_time(*record)) return false;
      at = record->end;
    }
    return true;
  }

  // Past the last flush, events can be of types that no metadata has yet. Gives the end of a run of
  // those, or null unless a sound record follows it.
  const std::uint8_t* pass_unknown_events(const std::uint8_t* at) {
    if (at < flushed_) return nullptr;
    std::uint64_t count = 0;
    std::optional<Record> record = read_record(at, chunk_.end());
    for (; record && record->type >= kFirstTypeId &&
           chunk_.plans().types().find(record->type) == nullptr;
         record = read_record(record->end, chunk_.end()))
      ++count;
    if (count == 0 || !record || !is_exact(*record)) return nullptr;
    result_.bad_events += count;
    return record->begin;
  }

  // Gives where the records go on.
  const std::uint8_t* step_over(const std::uint8_t* at, bool fits) {
    Cursor cursor(at, chunk_.end());
    cursor.varint();
    const TypeId type = cursor.varint();
    const Record open{.type = type, .begin = at, .payload = cursor.at(), .end = chunk_.end()};
    // Its pools say where they end, so its whole constants can be had without its size.
    if (effort_ > 0 && starts_as_checkpoint(open)) {
      checkpoints_.push_back(open);
      effort_ -= std::min(effort_, open.size());
    }
    const bool is_last =
        at >= flushed_ ||
        (cut_ && !fits && (type < kFirstTypeId || event_type(type) != nullptr) && *at != 0);
    const std::uint8_t* next = is_last || effort_ == 0 ? chunk_.end() : at + 1;
    while (next < flushed_ && !records_start_at(next)) next = effort_ > 0 ? next + 1 : flushed_;
    if (has_content({at, next})) result_.bad_bytes += static_cast<std::uint64_t>(next - at);
    return next;
  }

  const Chunk& chunk_;
  Salvage& result_;
  std::size_t effort_;
  const std::uint8_t* flushed_;
  bool cut_;
  std::vector<Record> checkpoints_;
};

// A clock that runs on from the other's, within the drift that JDKs have.
bool same_run(const ChunkHeader& earlier, const ChunkHeader& later) {
  if (earlier.ticks_per_second != later.ticks_per_second || later.ticks_per_second <= 0)
    return false;
  const TickClock clock(earlier.start_nanos, earlier.start_ticks, earlier.ticks_per_second);
  const std::int64_t drift = wrapping_sub(clock.time(later.start_ticks), later.start_nanos);
  return drift > -kNanosPerSecond / 10 && drift < kNanosPerSecond / 10;
}

}  // namespace

// Types are only ever added, so metadata past the last flush is better than the header's.
std::shared_ptr<const Plans> Salvager::own_plans(const Piece& piece, const Chunk& chunk) {
  constexpr std::size_t kMaxTried = 4;
  std::vector<Record> candidates;
  for (auto record = read_record(chunk.first_record(), chunk.end()); record;
       record = read_record(record->end, chunk.end())) {
    if (record->type == kMetadataRecord) candidates.push_back(*record);
  }
  if (const std::optional<Record> named = chunk.find_metadata()) {
    const auto unflushed = std::ranges::find_if(candidates, [&](const Record& record) {
      return static_cast<std::uint64_t>(record.begin - chunk.begin()) >= piece.header.size;
    });
    candidates.insert(unflushed, *named);
  }
  for (std::size_t tried = 0; tried < kMaxTried && !candidates.empty();
       ++tried, candidates.pop_back()) {
    const auto plans = cache_.plans_for(candidates.back(), limits_);
    if (plans && !(*plans)->types().layouts().empty()) return *plans;
  }
  return nullptr;
}

Salvage Salvager::salvage(const Piece& piece) {
  Salvage result;
  const auto log = std::make_shared<ProblemLog>();
  const std::shared_ptr<Chunk> chunk = piece.as_chunk(piece.size, log, limits_);
  std::shared_ptr<const Plans> plans = own_plans(piece, *chunk);
  const bool follows = plans_ && same_run(previous_, piece.header);
  if (!plans && follows) {
    plans = plans_;
    result.borrowed_types = true;
  }
  if (!plans) {
    if (has_content({chunk->first_record(), chunk->end()}))
      result.bad_bytes = piece.size - ChunkHeader::kSize;
    return result;
  }
  result.continues = follows && plans == plans_;
  plans_ = plans;
  previous_ = piece.header;
  chunk->set_plans(plans);
  chunk->index(RecordSearch(piece, *chunk, result).run());
  result.bad_checkpoints = log->list().size();
  result.chunk = chunk;
  return result;
}

}  // namespace jfr::detail

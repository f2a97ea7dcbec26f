#include "check/salvage.hpp"

#include <algorithm>
#include <optional>

#include "format/strings.hpp"
#include "read/node.hpp"

namespace jfr::detail::check {
namespace {

// This many exact records in a row are taken as proof that the framing has been found again.
constexpr int kMinExactRecords = 3;
// The search may decode this many times the chunk's size before it gives up.
constexpr std::size_t kSearchEffort = 64;

bool has_content(base::Bytes bytes) {
  return std::ranges::any_of(bytes, [](std::uint8_t byte) { return byte != 0; });
}

class RecordSearch {
 public:
  RecordSearch(const read::Piece& piece, const read::Chunk& chunk, Salvage& result)
      : chunk_(chunk),
        result_(result),
        effort_(kSearchEffort * piece.size),
        flushed_(chunk.begin() +
                 (piece.header.never_flushed()
                      ? format::ChunkHeader::kSize
                      : std::clamp<std::uint64_t>(piece.header.size, format::ChunkHeader::kSize,
                                                  piece.size))),
        cut_(piece.size < piece.header.size) {}

  // Fills in the result, and returns the checkpoints.
  std::vector<format::Record> run() {
    const std::uint8_t* at = chunk_.first_record();
    if (!result_.borrowed_types && framing_holds()) {
      for (auto record = format::read_record(at, flushed_); record;
           record = format::read_record(record->end, flushed_))
        take(*record);
      at = flushed_;
      result_.intact = at == chunk_.end() && !cut_ && chunk_.header().finished();
    }
    while (at != chunk_.end()) {
      const std::optional<format::Record> record = format::read_record(at, chunk_.end());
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
    while (const std::optional<format::Record> record = format::read_record(at, flushed_))
      at = record->end;
    return at == flushed_;
  }

  const model::Layout* event_type(format::TypeId id) const {
    const model::Layout* type = chunk_.plans().types().find(id);
    return type != nullptr && type->is_event() && type->defect.empty() ? type : nullptr;
  }

  void take(const format::Record& record) {
    if (record.type == format::kCheckpointRecord) checkpoints_.push_back(record);
    if (record.type < format::kFirstTypeId) return;
    const model::Layout* type = event_type(record.type);
    format::Cursor cursor = record.cursor();
    if (type != nullptr) chunk_.plans().skip_value(*type, cursor);
    if (type == nullptr || !cursor.ok()) {
      ++result_.bad_events;
      return;
    }
    result_.events.push_back(record);
    result_.past_flush += record.begin >= flushed_ ? 1 : 0;
  }

  bool starts_as_checkpoint(const format::Record& record) const {
    format::Cursor cursor = record.cursor();
    const format::CheckpointHead head = format::CheckpointHead::read(cursor);
    return record.type == format::kCheckpointRecord && cursor.ok() && head.previous <= 0 &&
           head.previous >= chunk_.first_record() - record.begin && head.kind < 16;
  }

  // Whether the record is exact, which means that its contents agree with its size.
  bool is_exact(const format::Record& record) {
    format::Cursor cursor = record.cursor();
    bool exact = false;
    if (record.type == format::kMetadataRecord) {
      for (int i = 0; i < 3; ++i) cursor.varint();
      const std::size_t strings = cursor.count();
      std::string scratch;
      for (std::size_t i = 0; i < strings && cursor.ok(); ++i)
        exact |= format::read_string(cursor, scratch) == "root";
      exact &= cursor.ok();
    } else if (starts_as_checkpoint(record)) {
      const std::size_t pools = format::CheckpointHead::read(cursor).pools;
      const std::uint8_t* reached = cursor.at();
      const auto ignore = [](const auto&... /*pool*/) {};
      const auto reach = [&](const model::Layout& /*type*/, std::uint64_t /*key*/,
                             const std::uint8_t* /*begin*/,
                             base::Bytes value) { reached = value.data() + value.size(); };
      // An empty pool takes a few bytes too.
      exact = read::walk_checkpoint(chunk_.plans(), record, ignore, reach).empty() &&
              static_cast<std::size_t>(record.end - reached) <= 4 * pools;
      cursor.take(cursor.remaining());
    } else if (const model::Layout* type = event_type(record.type)) {
      chunk_.plans().skip_value(*type, cursor);
      exact = cursor.ok() && cursor.remaining() == 0;
    }
    if (!exact) effort_ -= std::min(effort_, static_cast<std::size_t>(cursor.at() - record.begin));
    return exact;
  }

  bool in_time(const format::Record& record) const {
    std::int64_t ticks = static_cast<std::int64_t>(record.cursor().varint());
    if (const model::Layout* type = event_type(record.type))
      ticks = read::ticks_of(read::event_node(chunk_, *type, record.payload)).end();
    const std::int64_t nanos =
        chunk_.clock().span(format::wrapping_sub(ticks, chunk_.header().start_ticks));
    return nanos >= 0 && nanos - base::kNanosPerSecond <= chunk_.header().duration_nanos;
  }

  // Whether true records start at `at`. Constants are full of bytes that look like one event, but
  // not like several in a row whose times lie within the chunk.
  bool records_start_at(const std::uint8_t* at) {
    for (int run = 0; run < kMinExactRecords && at != flushed_; ++run) {
      const std::optional<format::Record> record = format::read_record(at, flushed_);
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

  // After the last flush, events can have types that no metadata declares yet. This returns the end
  // of a run of such events, or null unless a sound record follows it.
  const std::uint8_t* pass_unknown_events(const std::uint8_t* at) {
    if (at < flushed_) return nullptr;
    std::uint64_t count = 0;
    std::optional<format::Record> record = format::read_record(at, chunk_.end());
    for (; record && record->type >= format::kFirstTypeId &&
           chunk_.plans().types().find(record->type) == nullptr;
         record = format::read_record(record->end, chunk_.end()))
      ++count;
    if (count == 0 || !record || !is_exact(*record)) return nullptr;
    result_.bad_events += count;
    return record->begin;
  }

  // Skips damage, and returns the address at which the records continue.
  const std::uint8_t* step_over(const std::uint8_t* at, bool fits) {
    format::Cursor cursor(at, chunk_.end());
    cursor.varint();
    const format::TypeId type = cursor.varint();
    const format::Record open{
        .type = type, .begin = at, .payload = cursor.at(), .end = chunk_.end()};
    // A checkpoint's pools show where they end, so its complete constants can be saved even if its
    // size is wrong.
    if (effort_ > 0 && starts_as_checkpoint(open)) {
      checkpoints_.push_back(open);
      effort_ -= std::min(effort_, open.size());
    }
    const bool is_last =
        at >= flushed_ ||
        (cut_ && !fits && (type < format::kFirstTypeId || event_type(type) != nullptr) && *at != 0);
    const std::uint8_t* next = is_last || effort_ == 0 ? chunk_.end() : at + 1;
    while (next < flushed_ && !records_start_at(next)) next = effort_ > 0 ? next + 1 : flushed_;
    if (has_content({at, next})) result_.bad_bytes += static_cast<std::uint64_t>(next - at);
    return next;
  }

  const read::Chunk& chunk_;
  Salvage& result_;
  std::size_t effort_;
  const std::uint8_t* flushed_;
  bool cut_;
  std::vector<format::Record> checkpoints_;
};

// Whether the later chunk's clock continues the earlier one's, within the drift that JDKs have.
bool same_run(const format::ChunkHeader& earlier, const format::ChunkHeader& later) {
  if (earlier.ticks_per_second != later.ticks_per_second || later.ticks_per_second <= 0)
    return false;
  const format::TickClock clock(earlier.start_nanos, earlier.start_ticks, earlier.ticks_per_second);
  const std::int64_t drift = format::wrapping_sub(clock.time(later.start_ticks), later.start_nanos);
  return drift > -base::kNanosPerSecond / 10 && drift < base::kNanosPerSecond / 10;
}

}  // namespace

// A producer only ever adds types, so metadata after the last flush is preferred to the metadata
// that the header points to.
std::shared_ptr<const read::Plans> Salvager::own_plans(const read::Piece& piece,
                                                       const read::Chunk& chunk) {
  constexpr std::size_t kMaxTried = 4;
  std::vector<format::Record> candidates;
  for (auto record = format::read_record(chunk.first_record(), chunk.end()); record;
       record = format::read_record(record->end, chunk.end())) {
    if (record->type == format::kMetadataRecord) candidates.push_back(*record);
  }
  if (const std::optional<format::Record> named = chunk.find_metadata()) {
    const auto unflushed = std::ranges::find_if(candidates, [&](const format::Record& record) {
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

Salvage Salvager::salvage(const read::Piece& piece) {
  Salvage result;
  const auto log = std::make_shared<read::ProblemLog>();
  const std::shared_ptr<read::Chunk> chunk = piece.as_chunk(piece.size, log, limits_);
  std::shared_ptr<const read::Plans> plans = own_plans(piece, *chunk);
  const bool follows = plans_ && same_run(previous_, piece.header);
  if (!plans && follows) {
    plans = plans_;
    result.borrowed_types = true;
  }
  if (!plans) {
    if (has_content({chunk->first_record(), chunk->end()}))
      result.bad_bytes = piece.size - format::ChunkHeader::kSize;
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

}  // namespace jfr::detail::check

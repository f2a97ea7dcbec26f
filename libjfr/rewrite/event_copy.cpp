// A constant gets its output key when an event first needs it, and that must happen in file order.
// So each thread copies in parallel the events whose constants have keys already, and leaves gaps
// for the others, which it fills when its turn comes.
#include "rewrite/event_copy.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <mutex>
#include <utility>

#include "rewrite/kept_settings.hpp"
#include "scan/slices.hpp"

namespace jfr::detail::rewrite {
namespace {

struct CopyPass {
  const EventCopy& job;
  Transcoder& transcoder;
  Scrubbed counts = {};
  std::mutex writing = {};  // locked during a thread's turn, so that chunks are written in order
  Status status = {};       // guarded by `writing`
};

class CopyScanner {
 public:
  explicit CopyScanner(CopyPass& pass) : pass_(&pass) {}

  void start(const read::Chunk& chunk) {
    chunk_ = &chunk;
    chunk.pools();
    copier_ = pass_->job.stack_for ? nullptr : pass_->transcoder.flat_copier_for(chunk);
    copied_.clear();
    gaps_.clear();
    types_.assign(chunk.plans().types().layouts().size(), {});
    include_.clear();
    exclude_.clear();
    for (const scan::Selection& each : pass_->job.include)
      include_.emplace_back(each, chunk.plans());
    for (const scan::Selection& each : pass_->job.exclude)
      exclude_.emplace_back(each, chunk.plans());
    settings_ = KeptSettings(chunk, pass_->job.include);
  }

  void event(const model::Layout& type, const format::Record& record) {
    EventType& known = types_[type.index];
    if (known.verdict == Verdict::unknown) known.verdict = judge(type);
    if (known.verdict == Verdict::remove ||
        (known.verdict == Verdict::by_values &&
         !keeps(read::event_node(*chunk_, type, record.payload))))
      ++known.count.removed;
    else if (copier_ != nullptr && copier_->copy(type, record, copied_))
      ++known.count.kept;
    else if (!gaps_.empty() && gaps_.back().to == record.begin)
      gaps_.back().to = record.end;
    else
      gaps_.push_back({copied_.size(), record.begin, record.end});
  }
  void other(const format::Record& /*record*/) {}

  void commit(const scan::Slice& slice, scan::LostEvents& lost) {
    Transcoder& transcoder = pass_->transcoder;
    if (slice.is_first()) {
      transcoder.begin_chunk(*chunk_);
      if (pass_->job.begin_chunk) pass_->job.begin_chunk(*chunk_);
    }
    std::size_t done = 0;
    for (const Gap& gap : gaps_) {
      transcoder.add_copied(copied_.bytes().subspan(done, gap.offset - done));
      done = gap.offset;
      fill(gap, lost);
    }
    transcoder.add_copied(copied_.bytes().subspan(done));
    for (const model::Layout& type : chunk_->plans().types().layouts()) {
      const Scrubbed::Count& count = types_[type.index].count;
      if (count.kept + count.removed == 0) continue;
      Scrubbed::Count& total = pass_->counts.events[type.name()];
      total = {total.kept + count.kept, total.removed + count.removed};
    }
    if (slice.is_last()) end_chunk();
  }

  bool finish() {
    const std::unique_lock writing = std::move(writing_);
    if (writing && pass_->status) pass_->status = pass_->transcoder.flush();
    return !writing || static_cast<bool>(pass_->status);
  }

 private:
  enum class Verdict : std::uint8_t { unknown, keep, remove, by_values };
  struct EventType {
    Verdict verdict = Verdict::unknown;
    Scrubbed::Count count;
  };
  // A run of records that are still to be copied, and that belong at `offset` in copied_.
  struct Gap {
    std::size_t offset;
    const std::uint8_t* from;
    const std::uint8_t* to;
  };

  Verdict judge(const model::Layout& type) {
    bool by_values = false;
    for (scan::ChunkSelection& each : include_) {
      const bool accepted = each.accepts_type(type);
      if (!accepted && !settings_.may_keep(type)) return Verdict::remove;
      by_values |= !accepted || each.tests_values();
    }
    for (scan::ChunkSelection& each : exclude_) {
      if (!each.accepts_type(type)) continue;
      if (!each.tests_values()) return Verdict::remove;
      by_values = true;
    }
    // Events that cannot be decoded are reported when their turn comes.
    return by_values && type.defect.empty() ? Verdict::by_values : Verdict::keep;
  }

  bool keeps(const read::Node& event) {
    const auto accepts = [&](scan::ChunkSelection& selection) { return selection.accepts(event); };
    return (std::ranges::all_of(include_, accepts) || settings_.keeps(event)) &&
           std::ranges::none_of(exclude_, accepts);
  }

  void fill(const Gap& gap, scan::LostEvents& lost) {
    Transcoder& transcoder = pass_->transcoder;
    const auto& stack_for = pass_->job.stack_for;
    const model::TypeTable& types = chunk_->plans().types();
    for (auto record = format::read_record(gap.from, gap.to); record;
         record = format::read_record(record->end, gap.to)) {
      const model::Layout& type = *types.find(record->type);
      Scrubbed::Count& count = types_[type.index].count;
      if (!stack_for && transcoder.add_if_flat(type, *record)) {
        ++count.kept;
      } else if (lost.check(*chunk_, type, format::Record(*record))) {
        const read::Node event = read::event_node(*chunk_, type, record->payload);
        ++(transcoder.add(event, stack_for ? stack_for(event) : 0) ? count.kept : count.removed);
      }
    }
  }

  void end_chunk() {
    writing_ = std::unique_lock(pass_->writing);
    const Result<ReferenceCounts> counts = pass_->transcoder.end_chunk();
    if (!counts) {
      if (pass_->status) pass_->status = counts.error();
    } else if (counts->too_deep > 0) {
      chunk_->report("chunk", chunk_->begin(),
                     fmt::format("nests constants more than {} deep (the limit \"depth\"); the "
                                 "deeper ones are left out",
                                 chunk_->limits().depth),
                     ErrorCode::limit);
    }
  }

  CopyPass* pass_;
  const read::Chunk* chunk_ = nullptr;
  const FlatCopier* copier_ = nullptr;
  std::vector<scan::ChunkSelection> include_;
  std::vector<scan::ChunkSelection> exclude_;
  KeptSettings settings_;
  std::vector<EventType> types_;  // by Layout::index
  base::Buffer copied_;
  std::vector<Gap> gaps_;
  std::unique_lock<std::mutex> writing_;
};

}  // namespace

Result<Scrubbed> copy_events(read::RecordingState& recording, const EventCopy& job,
                             Transcoder& transcoder) {
  // More threads would only wait for their turn, each with a chunk in memory.
  constexpr unsigned kMaxThreads = 3;
  // Threads can copy in parallel only within the transcoder's current chunk, so even chunks of the
  // usual size are split into slices.
  constexpr std::size_t kCopySliceSize = std::size_t{256} << 10;
  CopyPass pass{job, transcoder};
  scan::scan_in_slices(
      recording.chunks(job.repeats), std::min(recording.threads(), kMaxThreads),
      [&] { return CopyScanner(pass); }, kCopySliceSize);
  if (!pass.status) return pass.status.error();
  return std::move(pass.counts);
}

}  // namespace jfr::detail::rewrite

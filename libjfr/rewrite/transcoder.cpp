#include "rewrite/transcoder.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

namespace jfr::detail::rewrite {
namespace {

// The origin of the output's ticks. It is the time of the first chunk's tick 0, so that ticks which
// are already nanoseconds do not change. If that would make ticks large, a later origin is used,
// because the JDK converts ticks through a double.
std::int64_t origin_for(const read::Chunk& first) {
  constexpr std::int64_t kMaxLead = std::int64_t{1} << 50;
  const std::int64_t lead = first.clock().span(first.header().start_ticks);
  return format::wrapping_sub(first.header().start_nanos,
                              lead >= 0 && lead < kMaxLead ? lead : base::kNanosPerSecond);
}

}  // namespace

void Transcoder::begin_chunk(const read::Chunk& chunk, const read::Chunk* earlier) {
  if (!translation_) origin_nanos_ = origin_for(chunk);
  if (!translation_ || translation_->source() != chunk.shared_plans())
    translation_ = std::make_unique<Translation>(chunk.shared_plans(), edits_, ids_);
  copier_ = std::make_unique<ValueCopier>(chunk, earlier, *translation_, edits_.redaction,
                                          origin_nanos_, pools_);
  end_nanos_ = format::wrapping_add(chunk.header().start_nanos,
                                    std::max<std::int64_t>(chunk.header().duration_nanos, 0));
  events_.clear();
  chunk_.store(&chunk, std::memory_order_release);
}

bool Transcoder::add(const read::Node& event, std::uint64_t stack) {
  const model::Layout* type = translation_->target(*event.type).type;
  if (type == nullptr) return false;
  if (!copier_->too_large())
    format::append_record(events_, type->id, copier_->copy_event(event, stack));
  return true;
}

std::uint64_t Transcoder::make_stack(const model::Layout& event_type, const Datum& stack) {
  const auto& steps = translation_->target(event_type).steps;
  const auto step = std::ranges::find(steps, true, &Translation::Step::is_stack);
  return step == steps.end() ? 0 : pools_.make_constant(*step->to->type, stack, scratch_);
}

// Mission Control skips a chunk that starts when an earlier one does.
std::int64_t Transcoder::unused_start(std::int64_t nanos) {
  std::int64_t start = nanos;
  for (auto taken = starts_.find(start); taken != starts_.end(); taken = starts_.find(start))
    start = taken->second;
  starts_[nanos] = starts_[start] = format::wrapping_sub(start, 1);
  return start;
}

Result<ReferenceCounts> Transcoder::end_chunk() {
  const read::Chunk& chunk = *chunk_.exchange(nullptr);
  const format::ChunkHeader& source = chunk.header();
  const read::ChunkPlace& place = chunk.place();
  if (copier_->too_large()) {
    return Error{ErrorCode::limit,
                 fmt::format("{}: chunk {}: its shared strings come to far more than its size when "
                             "they are written out (the limit \"event-size\")",
                             place.file, place.number),
                 place.offset};
  }
  const ReferenceCounts counts = std::exchange(copier_, nullptr)->counts();

  const std::int64_t start = unused_start(source.start_nanos);
  auto encoded = std::make_unique<Encoded>();
  format::ChunkHeader& header = encoded->header;
  header = {.major = source.major,
            .minor = static_cast<std::uint16_t>(source.major == 1 ? 0 : 1),
            .metadata_offset = format::ChunkHeader::kSize,
            .start_nanos = start,
            .duration_nanos = std::max<std::int64_t>(format::wrapping_sub(end_nanos_, start), 0),
            .start_ticks = format::wrapping_sub(start, origin_nanos_),
            .ticks_per_second = base::kNanosPerSecond};
  // Types and constants come first, so that a copy which is cut short still has them.
  scratch_.clear();
  scratch_.encode(header.start_ticks);
  scratch_.encode_varint(0);  // duration
  scratch_.append(translation_->metadata());
  encoded->head.fill(format::ChunkHeader::kSize, 0);
  format::append_record(encoded->head, format::kMetadataRecord, scratch_.bytes());
  header.checkpoint_offset = encoded->head.size();
  pools_.write_checkpoint(header.start_ticks, encoded->head);
  header.size = encoded->head.size() + events_.size();

  read_ += static_cast<std::uint64_t>(chunk.end() - chunk.begin());
  if (const Status within = limit_.add(header.size, read_, chunk.limits()); !within)
    return within.error();
  if (runs_.begins_another(chunk) && held_) held_->header.flags |= format::ChunkHeader::kLastChunk;
  if (held_ && events_.empty() && !edits_.keep_empty_chunks) return counts;
  encoded->events = std::exchange(events_, std::move(spare_));
  if (held_ && (edits_.keep_empty_chunks || !held_->events.empty())) ready_ = std::move(held_);
  held_ = std::move(encoded);
  return counts;
}

Status Transcoder::write(Encoded& chunk) {
  std::memcpy(chunk.head.data(), chunk.header.encode().data(), format::ChunkHeader::kSize);
  const Status head = output_(chunk.head.text());
  return head && !chunk.events.empty() ? output_(chunk.events.text()) : head;
}

Status Transcoder::flush() {
  const std::unique_ptr<Encoded> chunk = std::move(ready_);
  if (!chunk) return {};
  Status written = write(*chunk);
  spare_ = std::move(chunk->events);
  return written;
}

Status Transcoder::close() {
  held_->header.flags |= format::ChunkHeader::kLastChunk;
  return write(*held_);
}

}  // namespace jfr::detail::rewrite

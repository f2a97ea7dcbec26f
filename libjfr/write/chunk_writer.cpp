// Appends events, checkpoints and metadata to a chunk, and passes them to the sink.
#include "write/chunk_writer.hpp"

#include <algorithm>
#include <cstdlib>
#include <string>
#include <utility>

#include "format/record.hpp"
#include "format/tick_clock.hpp"
#include "model/declare.hpp"

namespace jfr::detail::write {

Status check_options(const WriterOptions& options) {
  if (options.clock.ticks_per_second <= 0) {
    return Error{ErrorCode::invalid_argument, "the clock's ticks_per_second must be positive"};
  }
  if (std::abs(std::int64_t{options.utc_offset_seconds}) > model::kMaxUtcOffsetSeconds) {
    return Error{ErrorCode::invalid_argument, "utc_offset_seconds must be within 18 hours"};
  }
  return {};
}

ChunkWriter::ChunkWriter(std::unique_ptr<Sink> sink, WriterOptions options)
    : sink_(std::move(sink)), options_(std::move(options)), status_(declare({})) {
  metadata_.utc_offset_seconds = options_.utc_offset_seconds;
  start_chunk(options_.clock.now ? options_.clock.now() : options_.clock.origin_ticks);
}

Status ChunkWriter::declare(const Schema& schema) {
  return detail::model::declare(metadata_.types, schema, builtin_schema());
}

Result<const model::Layout*> ChunkWriter::layout_of(std::string_view name) {
  if (const model::Layout* layout = metadata_.types.find(name)) return layout;
  const Type* builtin = model::find_type(builtin_schema(), name);
  if (builtin == nullptr) {
    return Error{ErrorCode::invalid_value, std::string(name) + ": no such type is declared"};
  }
  if (const Status declared = declare({*builtin}); !declared) return declared.error();
  return metadata_.types.find(name);
}

Result<const model::Layout*> ChunkWriter::layout_of(const wire::GeneratedType& type) {
  if (const auto found = generated_.find(&type); found != generated_.end()) return found->second;
  // Declaring the type again checks that the table's type of that name matches the generated
  // encoder.
  Schema schema;
  if (type.schema != nullptr)
    schema = type.schema();
  else if (const Type* builtin = model::find_type(builtin_schema(), type.name))
    schema = {*builtin};
  if (const Status declared = declare(schema); !declared) return declared.error();
  Result<const model::Layout*> layout = layout_of(type.name);
  if (layout) generated_.emplace(&type, *layout);
  return layout;
}

void ChunkWriter::start_chunk(std::int64_t ticks) {
  header_ = {.ticks_per_second = options_.clock.ticks_per_second};
  start_ticks_ = end_ticks_ = ticks;
  types_in_chunk_ = 0;
  has_events_ = false;
  pools_.start_chunk();
}

// Without a running clock, the chunk's time range is that of its events.
void ChunkWriter::extend_time_range(const model::Layout& type, std::int64_t start_ticks,
                                    base::Bytes other_fields) {
  std::int64_t end_ticks = start_ticks;
  if (type.position_of(model::kDuration) == 1 && type.slots.size() > 1) {
    const auto duration = static_cast<std::int64_t>(format::Cursor(other_fields).varint());
    if (duration != format::kMaxLong)
      end_ticks = std::max(start_ticks, format::wrapping_add(start_ticks, duration));
  }
  start_ticks_ = has_events_ ? std::min(start_ticks_, start_ticks) : start_ticks;
  end_ticks_ = has_events_ ? std::max(end_ticks_, end_ticks) : end_ticks;
}

Status ChunkWriter::write_event(const model::Layout& type, std::int64_t start_ticks,
                                base::Bytes other_fields) {
  if (!status_) return status_;
  if (start_ticks == kNow) {
    if (!options_.clock.now) {
      return Error{ErrorCode::invalid_value, type.name() + ".startTime: a value is needed"};
    }
    start_ticks = options_.clock.now();
  }
  if (size() >= options_.max_chunk_size) {
    if (Status rotated = rotate(); !rotated) return rotated;
  }
  if (Status used = pools_.use(type, 1, other_fields); !used) return used;
  if (!options_.clock.now) extend_time_range(type, start_ticks, other_fields);
  has_events_ = true;

  payload_.clear();
  payload_.encode(start_ticks);
  payload_.append(other_fields);
  format::append_record(records_, type.id, payload_.bytes());
  return {};
}

void ChunkWriter::append_records(base::Bytes records) {
  records_.append(records);
  has_events_ = true;
}

void ChunkWriter::append_metadata() {
  if (types_in_chunk_ == metadata_.types.layouts().size()) return;
  types_in_chunk_ = metadata_.types.layouts().size();
  payload_.clear();
  payload_.encode(end_ticks_);
  payload_.encode_varint(0);  // duration
  // The JDK reuses the previous chunk's types unless this id differs. Types are only ever added, so
  // their count serves as the id.
  payload_.encode_varint(types_in_chunk_);
  model::encode_metadata(metadata_, payload_);
  header_.metadata_offset = chunk_size();
  format::append_record(records_, format::kMetadataRecord, payload_.bytes());
}

void ChunkWriter::append_checkpoint() {
  const std::uint64_t offset = chunk_size();
  const std::uint64_t previous = header_.checkpoint_offset;
  payload_.clear();
  format::CheckpointHead{
      .start_ticks = end_ticks_,
      .previous = previous == 0 ? 0 : -static_cast<std::int64_t>(offset - previous),
      .kind = format::kFlushCheckpoint,
      .pools = pools_.pending_pools()}
      .write(payload_);
  pools_.write_pending(payload_);
  header_.checkpoint_offset = offset;
  format::append_record(records_, format::kCheckpointRecord, payload_.bytes());
}

Status ChunkWriter::emit(Ending ending) {
  if (!status_) return status_;
  const Clock& clock = options_.clock;
  if (clock.now) end_ticks_ = std::max(end_ticks_, clock.now());
  append_metadata();
  append_checkpoint();

  const format::TickClock origin(clock.origin_nanos, clock.origin_ticks, clock.ticks_per_second);
  header_.size = chunk_size();
  header_.start_ticks = start_ticks_;
  header_.start_nanos = origin.time(start_ticks_);
  header_.duration_nanos = format::wrapping_sub(origin.time(end_ticks_), header_.start_nanos);
  if (ending == Ending::recording) header_.flags |= format::ChunkHeader::kLastChunk;
  status_ = sink_->write(header_, records_.bytes(), ending != Ending::flush);
  records_.clear();
  if (ending != Ending::flush) start_chunk(end_ticks_);
  return status_;
}

void ChunkWriter::start_over() {
  sink_->abandon();
  records_.clear();
  start_chunk(end_ticks_);
  status_ = {};
}

Status ChunkWriter::rotate() { return has_events_ ? seal() : status_; }

Status ChunkWriter::close() {
  Status closed = emit(Ending::recording);
  if (closed) status_ = Error{ErrorCode::invalid_argument, "the recording is closed"};
  return closed;
}

}  // namespace jfr::detail::write

#include "read/chunk_stream.hpp"

#include <fmt/format.h>

#include <utility>

#include "read/decompress.hpp"

namespace jfr::detail {
namespace {

constexpr std::size_t kSearchBlock = std::size_t{64} << 10;
constexpr std::size_t kMagicAndVersion = 8;

std::string unsupported(const ChunkHeader& header) {
  const char* origin = header.major == 0 ? " (Oracle JDK 7 and 8)" : "";
  return fmt::format("is in JFR format {}.{}{}; formats 1.0, 2.0 and 2.1 can be read", header.major,
                     header.minor, origin);
}

// Moves to the next thing that looks like a chunk's start, or to the end.
void find_next_chunk(Input& input) {
  for (;;) {
    const Bytes block = input.peek(kSearchBlock);
    const std::size_t found = as_text(block).find(kChunkMagic);
    if (found == std::string_view::npos) {
      const bool last = block.size() < kSearchBlock;
      input.skip(last ? block.size() : block.size() - kChunkMagic.size());
      if (last) return;
      continue;
    }
    input.skip(found);
    const ChunkHeader header = ChunkHeader::decode(input.peek(kMagicAndVersion));
    if (header.readable_version() && header.minor <= 1) return;
    input.skip(1);
  }
}

}  // namespace

Part Part::open(std::string name, Input input) {
  const Bytes start = input.peek(kChunkMagic.size());
  if (!start.empty() && !starts_with_magic(start))
    input = decompress(std::move(input), name, kChunkMagic);
  return {std::move(name), std::move(input)};
}

Status Part::check_start() {
  const Bytes start = input.peek(kMagicAndVersion);
  if (!input.status()) return input.status();
  if (!starts_with_magic(start)) {
    const char* cause =
        start.empty() ? "there is no recording in it" : "it does not start with \"FLR\" at byte 0";
    return Error{ErrorCode::not_a_recording,
                 fmt::format("{}: not a JFR recording: {}", name, cause), 0};
  }
  const ChunkHeader header = ChunkHeader::decode(start);
  if (start.size() < kMagicAndVersion || header.readable_version()) return {};
  return Error{ErrorCode::unsupported,
               fmt::format("{}: the chunk at byte 0 {}", name, unsupported(header)), 0};
}

ChunkStream::ChunkStream(NextPart next_part, std::shared_ptr<ProblemLog> log,
                         std::function<void(std::uint64_t)> progress)
    : next_part_(std::move(next_part)),
      log_(std::move(log)),
      progress_(std::move(progress)),
      part_(next_part_()) {}

void ChunkStream::report(const Part& part, std::uint64_t offset, const std::string& text,
                         ErrorCode code) {
  log_->add(part_position_ + offset, {code, part.name + ": " + text, offset});
}

ChunkPtr ChunkStream::next() {
  ChunkPtr chunk = next_in_any_state();
  while (chunk && !(chunk->whole() && chunk->shared_plans())) chunk = next_in_any_state();
  return chunk;
}

ChunkPtr ChunkStream::next_in_any_state() {
  while (part_) {
    Part& part = *part_;
    const Bytes start = part.input.peek(kChunkMagic.size());
    if (starts_with_magic(start)) {
      if (ChunkPtr chunk = read_chunk(part)) return chunk;
    } else if (!start.empty()) {
      skip_junk(part);
    } else {
      part_position_ += part.input.offset();
      if (!part.input.status()) {
        Error error = part.input.status().error();
        error.message += fmt::format(" (at byte {} of the recording)", part.input.offset());
        error.offset = part.input.offset();
        log_->add(part_position_, std::move(error));
      }
      expect_junk_ = false;
      part_ = next_part_();
    }
  }
  if (unflushed_ && !any_flushed_) log_->add(0, *unflushed_);
  return nullptr;
}

void ChunkStream::skip_junk(Part& part) {
  const std::uint64_t offset = part.input.offset();
  find_next_chunk(part.input);
  if (expect_junk_) return;
  report(
      part, offset,
      fmt::format("the {} bytes at byte {} are not a chunk", part.input.offset() - offset, offset));
}

bool ChunkStream::accept_header(Part& part, const ChunkHeader& header) {
  const std::uint64_t offset = part.input.offset();
  const auto refuse = [&](const std::string& cause, ErrorCode code = ErrorCode::damaged) {
    report(part, offset, fmt::format("chunk {} at byte {} {}", number_, offset, cause), code);
    return false;
  };
  if (!header.readable_version()) return refuse(unsupported(header), ErrorCode::unsupported);
  if (header.metadata_offset == 0 && header.checkpoint_offset == 0) {
    const char* cause = "was never flushed: its producer was killed, or is still starting";
    if (header.finished()) return refuse(cause);
    // A live chunk is good up to its last flush, even if that is none.
    unflushed_ = {ErrorCode::damaged,
                  fmt::format("{}: chunk {} at byte {} {}", part.name, number_, offset, cause),
                  offset};
    return false;
  }
  if (header.size < ChunkHeader::kSize)
    return refuse(fmt::format("has an impossible size ({})", header.size));
  if (header.size > kMaxChunkSize) {
    return refuse(
        fmt::format("says it has {} bytes; a chunk may have up to {}", header.size, kMaxChunkSize),
        ErrorCode::limit);
  }
  return true;
}

ChunkPtr ChunkStream::read_chunk(Part& part) {
  const std::uint64_t offset = part.input.offset();
  const Bytes start = part.input.peek(ChunkHeader::kSize);
  const ChunkHeader header = ChunkHeader::decode(start);
  ++number_;
  expect_junk_ = true;
  if (start.size() < ChunkHeader::kSize) {
    report(part, offset,
           fmt::format("chunk {} is cut short at byte {}, inside its header", number_,
                       offset + start.size()));
    part.input.skip(start.size());
    return nullptr;
  }
  if (!accept_header(part, header)) {
    part.input.skip(kChunkMagic.size());
    return nullptr;
  }
  any_flushed_ = true;
  expect_junk_ = !header.finished();

  auto chunk = std::make_shared<Chunk>(
      header, part.input.take(header.size),
      ChunkPlace{part.name, number_, offset, part_position_ + offset}, log_);
  const std::uint64_t end = part.input.offset();
  if (!chunk->whole()) {
    report(part, end,
           fmt::format("chunk {} is cut short at byte {} (its header says {} bytes, {} are there)",
                       number_, end, header.size, end - offset));
  }
  if (header.ticks_per_second <= 0) {
    chunk->report("header", chunk->begin(),
                  fmt::format("gives {} ticks a second; its ticks are read as nanoseconds",
                              header.ticks_per_second));
  }
  find_plans(*chunk);
  if (progress_) progress_(part_position_ + end);
  return chunk;
}

// Equal bytes, not an equal metadata id, let a chunk share the previous one's plans: producers
// whose files are joined use the same ids for different types.
void ChunkStream::find_plans(Chunk& chunk) {
  const std::optional<Record> record = chunk.find_metadata();
  if (!record) {
    if (chunk.whole())
      chunk.report("header", chunk.begin(), "leads to no metadata, so its events cannot be read");
    return;
  }
  Cursor cursor = record->cursor();
  for (int field = 0; field < 3; ++field) cursor.varint();  // start, duration, metadata id
  const Bytes body = cursor.take(cursor.remaining());
  if (!plans_ || as_text(body) != metadata_bytes_) {
    Result<Metadata> metadata = decode_metadata(body);
    if (!metadata) {
      chunk.report("metadata", record->begin, metadata.error().message, metadata.error().code);
      return;
    }
    plans_ = std::make_shared<Plans>(*std::move(metadata));
    metadata_bytes_ = as_text(body);
    ambiguity_ = plans_->find_ambiguity();
  }
  if (!ambiguity_.empty()) chunk.report("metadata", record->begin, ambiguity_);
  chunk.set_plans(plans_);
}

}  // namespace jfr::detail

#include "read/chunk_cutter.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "read/decompress.hpp"

namespace jfr::detail::read {
namespace {

constexpr std::size_t kSearchBlock = std::size_t{64} << 10;
constexpr std::size_t kMagicAndVersion = 8;
// At each flush the JDK stores a copy of the header as a constant, which must not be taken for a
// chunk. These bytes come before the copy: a count of one entry, the key 1, and the length 68.
constexpr std::string_view kBeforeHeaderCopy = "\1\1\x44";

// In a file that a recorder is still writing, anything but a whole chunk is a flush in progress.
bool starts_whole_chunk(Input& input, const Limits& limits) {
  const base::Bytes start = input.peek(format::ChunkHeader::kSize);
  if (start.size() < format::ChunkHeader::kSize || !format::starts_with_magic(start)) return false;
  const std::uint64_t size = format::ChunkHeader::decode(start).size;
  return size > limits.chunk_size || input.peek(size).size() == size;
}

// Moves to the next thing that looks like the start of a chunk, or to the end of the input.
void skip_to_next_chunk(Input& input) {
  for (std::size_t from = 0;; from = kBeforeHeaderCopy.size()) {
    const base::Bytes block = input.peek(kSearchBlock);
    const std::size_t found = find_chunk_start(block, from);
    if (found != std::string_view::npos || block.size() < kSearchBlock) {
      input.skip(std::min(found, block.size()));
      return;
    }
    input.skip(block.size() - kMagicAndVersion - kBeforeHeaderCopy.size());
  }
}

// The header of a chunk that has just begun, where `previous` ended.
format::ChunkHeader header_after(const format::ChunkHeader& previous) {
  const double seconds = static_cast<double>(previous.duration_nanos) / base::kNanosPerSecond;
  const std::int64_t ticks =
      format::saturate(seconds * static_cast<double>(previous.ticks_per_second));
  return {.major = previous.major,
          .minor = previous.minor,
          .start_nanos = format::wrapping_add(previous.start_nanos, previous.duration_nanos),
          .start_ticks = format::wrapping_add(previous.start_ticks, ticks),
          .ticks_per_second = previous.ticks_per_second};
}

}  // namespace

HeaderFault fault_of(const Piece& piece, std::size_t header_bytes, const Limits& limits) {
  if (header_bytes < format::ChunkHeader::kSize) return HeaderFault::cut_short;
  if (!piece.header.readable_version()) return HeaderFault::version;
  if (piece.header.never_flushed()) return HeaderFault::never_flushed;
  if (piece.header.size < format::ChunkHeader::kSize) return HeaderFault::too_small;
  return piece.header.size > limits.chunk_size ? HeaderFault::too_large : HeaderFault::none;
}

std::size_t find_chunk_start(base::Bytes bytes, std::size_t from) {
  std::size_t at = base::as_text(bytes).find(format::kChunkMagic, from);
  for (; at != std::string_view::npos;
       at = base::as_text(bytes).find(format::kChunkMagic, at + 1)) {
    if (base::as_text(bytes.first(at)).ends_with(kBeforeHeaderCopy)) continue;
    const format::ChunkHeader header = format::ChunkHeader::decode(bytes.subspan(at));
    if (bytes.size() - at >= kMagicAndVersion && header.readable_version() && header.minor <= 1)
      break;
  }
  return at;
}

std::string describe_version(const format::ChunkHeader& header) {
  const char* origin = header.major == 0 ? " (Oracle JDK 7 and 8)" : "";
  return fmt::format("is in JFR format {}.{}{}; formats 1.0, 2.0 and 2.1 can be read", header.major,
                     header.minor, origin);
}

Part Part::open(std::string name, Input input, const Limits& limits) {
  const base::Bytes start = input.peek(format::kChunkMagic.size());
  if (!start.empty() && !format::starts_with_magic(start))
    input = decompress(std::move(input), name, format::kChunkMagic, limits.expansion);
  return {std::move(name), std::move(input)};
}

// The part is shared because a std::function must be copyable.
NextPart single_part(std::optional<Part> part) {
  return [left = std::make_shared<std::optional<Part>>(std::move(part))] {
    return std::exchange(*left, std::nullopt);
  };
}

Status Part::check_start() {
  const base::Bytes start = input.peek(kMagicAndVersion);
  if (!input.status()) return input.status();
  if (!format::starts_with_magic(start)) {
    const char* cause =
        start.empty() ? "there is no recording in it" : "it does not start with \"FLR\" at byte 0";
    return Error{ErrorCode::not_a_recording,
                 fmt::format("{}: not a JFR recording: {}", name, cause), 0};
  }
  const format::ChunkHeader header = format::ChunkHeader::decode(start);
  if (start.size() < kMagicAndVersion || header.readable_version()) return {};
  return Error{ErrorCode::unsupported,
               fmt::format("{}: the chunk at byte 0 {}", name, describe_version(header)), 0};
}

std::shared_ptr<Chunk> Piece::as_chunk(std::uint64_t length, std::shared_ptr<ProblemLog> log,
                                       const Limits& limits) const {
  format::ChunkHeader fitted = header;
  fitted.size = length;
  return std::make_shared<Chunk>(fitted, Block{block.bytes.first(length), block.owner}, place,
                                 std::move(log), limits);
}

// The search stops at the limit "chunk-size", and then returns a size that is over the limit.
std::size_t ChunkCutter::distance_to_next_chunk(Input& input,
                                                const format::ChunkHeader& header) const {
  const std::uint64_t limit = options_.limits.chunk_size;
  if (header.size >= format::ChunkHeader::kSize &&
      header.size <= std::min<std::uint64_t>(limit, SIZE_MAX / 2)) {
    const base::Bytes bytes = input.peek(header.size + format::kChunkMagic.size());
    if (bytes.size() == header.size ||
        (bytes.size() > header.size && format::starts_with_magic(bytes.subspan(header.size))))
      return header.size;
  }
  constexpr std::size_t kOverlap = 8;
  for (std::size_t from = format::kChunkMagic.size(), wanted = 4096;; wanted += wanted / 2) {
    const base::Bytes bytes = input.peek(wanted);
    const std::size_t found = find_chunk_start(bytes, from);
    if (found != std::string_view::npos) return found;
    if (bytes.size() < wanted || bytes.size() > limit) return bytes.size();
    from = bytes.size() - kOverlap;
  }
}

void ChunkCutter::cut_by_header(Input& input, Piece& piece) const {
  const std::size_t header_bytes = input.peek(format::ChunkHeader::kSize).size();
  piece.fault = fault_of(piece, header_bytes, options_.limits);
  if (piece.fault == HeaderFault::none)
    piece.block = input.take(piece.header.size);
  else
    input.skip(piece.fault == HeaderFault::cut_short ? header_bytes : format::kChunkMagic.size());
}

void ChunkCutter::cut_at_next_chunk(Part& part, Piece& piece) {
  const std::size_t size = distance_to_next_chunk(part.input, piece.header);
  if (size > options_.limits.chunk_size) {
    piece.kind = Piece::Kind::failure;
    piece.failure = {ErrorCode::limit,
                     fmt::format("the chunk has more than {} bytes (the limit \"chunk-size\")",
                                 options_.limits.chunk_size)};
    part.input.skip(size);
    skip_to_next_chunk(part.input);
    return;
  }
  // Until a chunk ends, JDK 8 and 11 fill the header of its .part file with stale memory.
  if (part.name.ends_with(".part") && size != piece.header.size && number_ > 1)
    piece.header = header_after(previous_);
  previous_ = piece.header;
  piece.block = part.input.take(size);
}

Piece ChunkCutter::cut(Part& part) {
  Input& input = part.input;
  Piece piece{.place = {part.name, 0, input.offset(), part_position_ + input.offset()}};
  if (format::starts_with_magic(input.peek(format::kChunkMagic.size()))) {
    piece.place.number = ++number_;
    piece.header = format::ChunkHeader::decode(input.peek(format::ChunkHeader::kSize));
    if (chunk_end_ == ChunkEnd::header)
      cut_by_header(input, piece);
    else
      cut_at_next_chunk(part, piece);
  } else {
    piece.kind = Piece::Kind::junk;
    skip_to_next_chunk(input);
  }
  piece.size = input.offset() - piece.place.offset;
  if (options_.progress && !piece.block.bytes.empty())
    options_.progress(part_position_ + input.offset());
  return piece;
}

bool ChunkCutter::at_end_of_file() {
  if (!part_) return true;
  Input& input = part_->input;
  const bool at_live_end = chunk_end_ == ChunkEnd::header && input.grows() &&
                           !starts_whole_chunk(input, options_.limits);
  return at_live_end || input.peek(1).empty();
}

std::optional<Piece> ChunkCutter::next() {
  while (part_) {
    Part& part = *part_;
    if (!at_end_of_file()) return cut(part);
    const std::uint64_t end = part.input.offset();
    part_position_ += end;
    Piece last{.kind = Piece::Kind::junk, .place = {part.name, 0, end, part_position_}};
    if (!part.input.status()) {
      last.kind = Piece::Kind::failure;
      last.failure = part.input.status().error();
    }
    part_ = next_part_();
    if (part_ && part_->starts_input) number_ = 0;
    if (end == 0 || last.kind == Piece::Kind::failure) return last;
  }
  return std::nullopt;
}

}  // namespace jfr::detail::read

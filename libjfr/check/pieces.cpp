#include "check/pieces.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

namespace jfr::detail::check {
namespace {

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

std::shared_ptr<read::Chunk> Piece::as_chunk(std::uint64_t length,
                                             std::shared_ptr<read::ProblemLog> log,
                                             const Limits& limits) const {
  format::ChunkHeader fitted = header;
  fitted.size = length;
  return std::make_shared<read::Chunk>(fitted, read::Block{block.bytes.first(length), block.owner},
                                       place, std::move(log), limits);
}

// Past the limit, it gives up with a size that is too large.
std::size_t PieceStream::measure(read::Input& input, const format::ChunkHeader& header) const {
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
    const std::size_t found = read::find_chunk_start(bytes, from);
    if (found != std::string_view::npos) return found;
    if (bytes.size() < wanted || bytes.size() > limit) return bytes.size();
    from = bytes.size() - kOverlap;
  }
}

Piece PieceStream::cut(read::Part& part) {
  read::Input& input = part.input;
  Piece piece{.place = {part.name, 0, input.offset(), part_position_ + input.offset()}};
  if (!format::starts_with_magic(input.peek(format::kChunkMagic.size()))) {
    read::skip_to_next_chunk(input);
    piece.kind = Piece::Kind::junk;
    piece.size = input.offset() - piece.place.offset;
    return piece;
  }
  piece.place.number = ++number_;
  piece.header = format::ChunkHeader::decode(input.peek(format::ChunkHeader::kSize));
  piece.size = measure(input, piece.header);
  if (piece.size > options_.limits.chunk_size) {
    piece.kind = Piece::Kind::failure;
    piece.failure = {ErrorCode::limit,
                     fmt::format("the chunk has more than {} bytes (the limit \"chunk-size\")",
                                 options_.limits.chunk_size)};
    input.skip(piece.size);
    read::skip_to_next_chunk(input);
    return piece;
  }
  // JDK 8 and 11 leave whatever was in memory there until the chunk ends.
  if (part.name.ends_with(".part") && piece.size != piece.header.size && number_ > 1)
    piece.header = header_after(previous_);
  previous_ = piece.header;
  piece.block = input.take(piece.size);
  if (options_.progress) options_.progress(part_position_ + input.offset());
  return piece;
}

std::optional<Piece> PieceStream::next() {
  while (part_) {
    read::Part& part = *part_;
    if (!part.input.peek(1).empty()) return cut(part);
    const std::uint64_t end = part.input.offset();
    part_position_ += end;
    Piece last{.kind = Piece::Kind::junk, .place = {part.name, 0, end, part_position_}};
    if (!part.input.status()) {
      last.kind = Piece::Kind::failure;
      last.failure = part.input.status().error();
    }
    part_ = next_part_();
    if (end == 0 || last.kind == Piece::Kind::failure) return last;
  }
  return std::nullopt;
}

}  // namespace jfr::detail::check

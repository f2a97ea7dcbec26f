#include "read/chunk_stream.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

namespace jfr::detail::read {

ChunkStream::ChunkStream(NextPart next_part, std::shared_ptr<ProblemLog> log, ReadOptions options,
                         std::shared_ptr<RepeatedChunks> repeats)
    : cutter_(std::move(next_part), std::move(options), ChunkCutter::ChunkEnd::header),
      log_(std::move(log)),
      repeats_(std::move(repeats)) {}

// Logs a problem that is `distance` bytes after `place`.
void ChunkStream::report(const ChunkPlace& place, std::uint64_t distance, const std::string& text,
                         ErrorCode code) {
  log_->add(place.position + distance, {code, place.file + ": " + text, place.offset + distance});
}

bool ChunkStream::has_new_records(Chunk& chunk) {
  const auto records = static_cast<std::uint64_t>(chunk.end() - chunk.first_record());
  chunk.set_first_new_record(chunk.first_record() +
                             std::min(std::exchange(known_repeat_, 0), records));
  if (!repeats_) return true;
  chunk.set_first_new_record(repeats_->first_new_record(chunk));
  if (chunk.repeats_a_part() && repeat_count_++ == 0) first_repeat_ = chunk.place();
  return chunk.first_new_record() != chunk.end();
}

ChunkPtr ChunkStream::next() {
  while (const std::shared_ptr<Chunk> chunk = next_in_any_state()) {
    if (chunk->whole() && chunk->shared_plans() && has_new_records(*chunk)) return chunk;
  }
  if (const std::size_t count = std::exchange(repeat_count_, 0); count > 0) {
    log_->notice(
        fmt::format("{}: chunk {} {} events of an earlier chunk, which count once",
                    first_repeat_.file, first_repeat_.number,
                    count == 1 ? "repeats" : fmt::format("and {} more repeat", count - 1)));
  }
  return nullptr;
}

std::shared_ptr<Chunk> ChunkStream::next_in_any_state() {
  while (std::optional<Piece> piece = cutter_.next()) {
    const ChunkPlace& place = piece->place;
    if (place.offset == 0) expect_junk_ = false;  // a new file begins
    if (piece->kind == Piece::Kind::failure) {
      piece->failure.message += fmt::format(" (at byte {} of the recording)", place.offset);
      piece->failure.offset = place.offset;
      log_->add(place.position, std::move(piece->failure));
    } else if (piece->kind == Piece::Kind::junk) {
      if (expect_junk_ || piece->size == 0) continue;
      report(place, 0,
             fmt::format("the {} bytes at byte {} are not a chunk", piece->size, place.offset));
    } else if (piece->fault != HeaderFault::none) {
      report_header(*piece);
      expect_junk_ = true;
    } else {
      return make_chunk(*std::move(piece));
    }
  }
  if (unflushed_ && !any_flushed_) log_->add(0, *unflushed_);
  return nullptr;
}

void ChunkStream::report_header(const Piece& piece) {
  const ChunkPlace& place = piece.place;
  const format::ChunkHeader& header = piece.header;
  const std::string chunk = fmt::format("chunk {} at byte {} ", place.number, place.offset);
  switch (piece.fault) {
    case HeaderFault::none:
      break;
    case HeaderFault::cut_short:
      report(place, 0,
             fmt::format("chunk {} is cut short at byte {}, inside its header", place.number,
                         place.offset + piece.size));
      break;
    case HeaderFault::version:
      report(place, 0, chunk + describe_version(header), ErrorCode::unsupported);
      break;
    case HeaderFault::never_flushed: {
      const std::string text =
          chunk + "was never flushed: its producer was killed, or is still starting";
      if (header.finished())
        report(place, 0, text);
      else
        unflushed_ = {ErrorCode::damaged, place.file + ": " + text, place.offset};
      break;
    }
    case HeaderFault::too_small:
      report(place, 0, chunk + fmt::format("has an impossible size ({})", header.size));
      break;
    case HeaderFault::too_large:
      report(
          place, 0,
          chunk + fmt::format(
                      "says it has {} bytes; a chunk may have up to {} (the limit \"chunk-size\")",
                      header.size, cutter_.limits().chunk_size),
          ErrorCode::limit);
  }
}

std::shared_ptr<Chunk> ChunkStream::make_chunk(Piece piece) {
  any_flushed_ = true;
  expect_junk_ = !piece.header.finished();
  const ChunkPlace& place = piece.place;
  auto chunk =
      std::make_shared<Chunk>(piece.header, std::move(piece.block), place, log_, cutter_.limits());
  if (!chunk->whole()) {
    report(place, piece.size,
           fmt::format("chunk {} is cut short at byte {} (its header says {} bytes, {} are there)",
                       place.number, place.offset + piece.size, piece.header.size, piece.size));
  }
  chunk->check_clock();
  plans_.attach(*chunk);
  return chunk;
}

}  // namespace jfr::detail::read

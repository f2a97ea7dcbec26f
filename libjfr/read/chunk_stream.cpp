#include "read/chunk_stream.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "read/decompress.hpp"

namespace jfr::detail::read {
namespace {

constexpr std::size_t kSearchBlock = std::size_t{64} << 10;
constexpr std::size_t kMagicAndVersion = 8;
// At each flush the JDK stores the header as a constant: one entry, the key 1, and 68 bytes.
constexpr std::string_view kBeforeHeaderCopy = "\1\1\x44";

// What else follows a recorder's last flush is its next one, under way.
bool starts_whole_chunk(Input& input, const Limits& limits) {
  const base::Bytes start = input.peek(format::ChunkHeader::kSize);
  if (start.size() < format::ChunkHeader::kSize || !format::starts_with_magic(start)) return false;
  const std::uint64_t size = format::ChunkHeader::decode(start).size;
  return size > limits.chunk_size || input.peek(size).size() == size;
}

}  // namespace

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

ChunkStream::ChunkStream(NextPart next_part, std::shared_ptr<ProblemLog> log, ReadOptions options)
    : next_part_(std::move(next_part)),
      log_(std::move(log)),
      options_(std::move(options)),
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
    const bool at_live_end = part.input.grows() && !starts_whole_chunk(part.input, options_.limits);
    const base::Bytes start = part.input.peek(format::kChunkMagic.size());
    if (format::starts_with_magic(start) && !at_live_end) {
      if (ChunkPtr chunk = read_chunk(part)) return chunk;
    } else if (!start.empty() && !at_live_end) {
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
  skip_to_next_chunk(part.input);
  if (expect_junk_) return;
  report(
      part, offset,
      fmt::format("the {} bytes at byte {} are not a chunk", part.input.offset() - offset, offset));
}

bool ChunkStream::accept_header(Part& part, const format::ChunkHeader& header) {
  const std::uint64_t offset = part.input.offset();
  const auto refuse = [&](const std::string& cause, ErrorCode code = ErrorCode::damaged) {
    report(part, offset, fmt::format("chunk {} at byte {} {}", number_, offset, cause), code);
    return false;
  };
  if (!header.readable_version()) return refuse(describe_version(header), ErrorCode::unsupported);
  if (header.metadata_offset == 0 && header.checkpoint_offset == 0) {
    const char* cause = "was never flushed: its producer was killed, or is still starting";
    if (header.finished()) return refuse(cause);
    // A live chunk is good up to its last flush, even if that is none.
    unflushed_ = {ErrorCode::damaged,
                  fmt::format("{}: chunk {} at byte {} {}", part.name, number_, offset, cause),
                  offset};
    return false;
  }
  if (header.size < format::ChunkHeader::kSize)
    return refuse(fmt::format("has an impossible size ({})", header.size));
  if (header.size > options_.limits.chunk_size) {
    return refuse(
        fmt::format("says it has {} bytes; a chunk may have up to {} (the limit \"chunk-size\")",
                    header.size, options_.limits.chunk_size),
        ErrorCode::limit);
  }
  return true;
}

ChunkPtr ChunkStream::read_chunk(Part& part) {
  const std::uint64_t offset = part.input.offset();
  const base::Bytes start = part.input.peek(format::ChunkHeader::kSize);
  const format::ChunkHeader header = format::ChunkHeader::decode(start);
  ++number_;
  expect_junk_ = true;
  if (start.size() < format::ChunkHeader::kSize) {
    report(part, offset,
           fmt::format("chunk {} is cut short at byte {}, inside its header", number_,
                       offset + start.size()));
    part.input.skip(start.size());
    return nullptr;
  }
  if (!accept_header(part, header)) {
    part.input.skip(format::kChunkMagic.size());
    return nullptr;
  }
  any_flushed_ = true;
  expect_junk_ = !header.finished();

  auto chunk = std::make_shared<Chunk>(
      header, part.input.take(header.size),
      ChunkPlace{part.name, number_, offset, part_position_ + offset}, log_, options_.limits);
  const std::uint64_t end = part.input.offset();
  if (!chunk->whole()) {
    report(part, end,
           fmt::format("chunk {} is cut short at byte {} (its header says {} bytes, {} are there)",
                       number_, end, header.size, end - offset));
  }
  chunk->check_clock();
  plans_.attach(*chunk);
  if (options_.progress) options_.progress(part_position_ + end);
  return chunk;
}

}  // namespace jfr::detail::read

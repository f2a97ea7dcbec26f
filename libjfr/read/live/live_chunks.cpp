#include "read/live/live_chunks.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <thread>
#include <utility>

namespace jfr::detail::live {
namespace {

using namespace std::chrono_literals;

constexpr std::uint8_t kHeaderBeingUpdated = 255;
constexpr std::size_t kLiveReadSize = std::size_t{4} << 20;
// The JDK updates its header every second, and makes its next file before it finishes a chunk.
constexpr auto kDeadProducerTimeout = 3s;
constexpr auto kNextChunkTimeout = 200ms;

using HeaderBytes = std::array<std::uint8_t, format::ChunkHeader::kSize>;

std::size_t read_at(const read::InputFile& file, std::uint64_t offset, std::uint8_t* into,
                    std::size_t size) {
  const ssize_t got = ::pread(file.descriptor(), into, size, static_cast<off_t>(offset));
  return got < 0 ? 0 : static_cast<std::size_t>(got);
}

// Returns zeros if the file ends before the header does.
HeaderBytes header_bytes_at(const read::InputFile& file, std::uint64_t offset) {
  HeaderBytes bytes{};
  return read_at(file, offset, bytes.data(), bytes.size()) == bytes.size() ? bytes : HeaderBytes{};
}

bool is_flushed_chunk(const HeaderBytes& bytes) {
  return read::find_chunk_start(bytes, 0) == 0 &&
         format::ChunkHeader::decode(bytes).metadata_offset != 0;
}

}  // namespace

LiveChunks::LiveChunks(const std::string& path, std::shared_ptr<read::ProblemLog> log,
                       const Limits& limits, Hooks hooks)
    : path_(path), files_(path), log_(std::move(log)), limits_(limits), hooks_(std::move(hooks)) {}

void LiveChunks::explain_wait(const char* wait) {
  if (!std::exchange(explained_, true)) hooks_.notice(path_ + ": " + wait);
}

void LiveChunks::forget_chunk() {
  bytes_ = std::make_shared<base::Buffer>();
  delivered_ = 0;
}

bool LiveChunks::read_up_to(const read::InputFile& file, std::uint64_t size) {
  if (bytes_.use_count() > 1) {  // growing the buffer would move a chunk that is in use
    const std::shared_ptr<const base::Buffer> old =
        std::exchange(bytes_, std::make_shared<base::Buffer>());
    bytes_->append(old->bytes());
  }
  while (bytes_->size() < size) {
    const std::size_t wanted = std::min<std::uint64_t>(size - bytes_->size(), kLiveReadSize);
    std::uint8_t* const room = bytes_->room(wanted);
    const std::size_t got = read_at(file, offset_ + bytes_->size(), room, wanted);
    if (got == 0) return false;
    bytes_->commit(room + got);
    changed_ = Clock::now();
  }
  return true;
}

// libjfr's recorder goes on growing a chunk that it has marked as finished, so a chunk is left only
// when another starts at its end.
LiveChunks::Found LiveChunks::inspect(const read::InputFile& file) {
  const bool followed =
      delivered_ > 0 && read::find_chunk_start(header_bytes_at(file, offset_ + delivered_), 0) == 0;
  const HeaderBytes bytes = header_bytes_at(file, offset_);
  const format::ChunkHeader header = format::ChunkHeader::decode(bytes);
  if (bytes == HeaderBytes{} || bytes != header_bytes_at(file, offset_)) return Found::live;
  if (!format::starts_with_magic(bytes) || !header.readable_version()) return Found::unfollowable;
  if (std::exchange(header_, header).encode() != header.encode()) changed_ = Clock::now();
  if (header.state == kHeaderBeingUpdated) return Found::live;
  if (header.never_flushed()) return Found::live;
  if (header.size < std::max<std::uint64_t>(delivered_, format::ChunkHeader::kSize) ||
      header.size > limits_.chunk_size)
    return Found::unfollowable;
  if (header.size > delivered_)
    return read_up_to(file, header.size) ? Found::new_records : Found::live;
  last_ = header;
  if (!followed) return header.finished() ? Found::finished : Found::live;
  offset_ += delivered_;
  forget_chunk();
  return inspect(file);
}

// In a repository, each chunk should start when the previous one ends.
void LiveChunks::note_gap(const read::InputFile& file) {
  if (!last_ || offset_ > 0 || !last_->finished() ||
      (last_->flags & format::ChunkHeader::kLastChunk) != 0)
    return;
  const std::int64_t gap = format::wrapping_sub(
      header_.start_nanos, format::wrapping_add(last_->start_nanos, last_->duration_nanos));
  if (gap < base::kNanosPerSecond / 1000) return;
  hooks_.notice(fmt::format(
      "{}: no chunk covers the {:.3f} s before it: nothing was recorded, or chunks were deleted",
      file.name(), static_cast<double>(gap) / base::kNanosPerSecond));
}

// Each snapshot gets new positions, so that no text that was cached for an earlier one is reused. A
// constant that was missing then may be there now.
read::ChunkRest LiveChunks::snapshot(const read::InputFile& file) {
  if (delivered_ == 0) {
    ++number_;
    note_gap(file);
  }
  const auto chunk = std::make_shared<read::Chunk>(
      header_, read::Block{bytes_->bytes().first(header_.size), bytes_},
      read::ChunkPlace{file.name(), number_, offset_, position_}, log_, limits_);
  position_ += header_.size;
  last_ = header_;
  chunk->check_clock();
  plans_.attach(*chunk);
  const std::uint64_t from = std::exchange(delivered_, header_.size);
  return {chunk, std::max<std::uint64_t>(from, format::ChunkHeader::kSize)};
}

bool LiveChunks::file_has_ended(const LiveFiles::State& state, Found found) {
  if (state.next && (found != Found::live || is_flushed_chunk(header_bytes_at(*state.next, 0))))
    return true;
  if (state.removed) return true;
  if (files_.locked()) {
    was_locked_ = true;
    if (found == Found::unfollowable)
      explain_wait("it is compressed, so it is read when its recorder ends");
    return false;
  }
  if (was_locked_ || found == Found::unfollowable) return true;
  const auto silence = Clock::now() - changed_;
  if (found == Found::live) return silence > kDeadProducerTimeout && !files_.owner_lives();
  return (header_.flags & format::ChunkHeader::kLastChunk) != 0 || silence > kNextChunkTimeout;
}

// The rest of the file, which could not be followed, goes through a ChunkStream. So it is read, and
// its problems are reported, as in any other command.
void LiveChunks::leave_file(const read::InputFile& file) {
  const std::uint64_t start = offset_ + delivered_;
  const bool unflushed_rest = delivered_ > 0 && !header_.finished();
  if (std::uint8_t last = 0; start > 0 && read_at(file, start - 1, &last, 1) == 0) {
    log_->add(position_,
              {ErrorCode::damaged, file.name() + ": the file shrank while it was being read"});
  }
  read::Input input = file.input(start);
  read::Part rest = start > 0 ? read::Part{file.name(), std::move(input)}
                              : read::Part::open(file.name(), std::move(input), limits_);
  const Status usable = number_ == 0 ? rest.check_start() : Status();
  if (!usable) log_->add(position_, usable.error());
  if (usable && !unflushed_rest) {
    rest_of_file_.emplace(read::single_part(std::move(rest)), log_, ReadOptions{.limits = limits_});
    rest_of_file_->continue_after(number_, position_);
  }
  files_.advance();
  forget_chunk();
  offset_ = 0;
  left_a_file_ = true;
  changed_ = Clock::now();
}

read::ChunkRest LiveChunks::next() {
  // When a file seems to have ended, it is inspected once more before it is left.
  for (bool seemed_over = false;;) {
    if (const read::ChunkPtr chunk = rest_of_file_ ? rest_of_file_->next() : nullptr) {
      number_ = chunk->place().number;
      position_ = chunk->position_of(chunk->end());
      last_ = chunk->header();
      return {chunk};
    }
    rest_of_file_.reset();
    const LiveFiles::State state = files_.state(seemed_over || number_ == 0);
    if (!state.current) {
      if (!state.status) log_->add(position_, state.status.error());
      if (!state.status || state.removed || left_a_file_) return {};
      explain_wait("waiting for a recording to start in it");
    } else if (const Found found = inspect(*state.current); found == Found::new_records) {
      read::ChunkRest rest = snapshot(*state.current);
      if (rest.chunk->shared_plans()) return rest;
      seemed_over = false;
      continue;
    } else if (file_has_ended(state, found)) {
      if (std::exchange(seemed_over, !seemed_over)) leave_file(*state.current);
      continue;
    }
    seemed_over = false;
    if (hooks_.stop()) return {};
    std::this_thread::sleep_for(kLivePollInterval);
  }
}

}  // namespace jfr::detail::live

#include "read/live/live_chunks.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <thread>
#include <utility>

namespace jfr::detail::live {
namespace {

using namespace std::chrono_literals;

constexpr std::uint8_t kHeaderInFlux = 255;
constexpr std::size_t kLiveReadSize = std::size_t{4} << 20;
// The JDK updates its header every second, and makes its next file before it finishes a chunk.
constexpr auto kSilenceOfTheDead = 3s;
constexpr auto kSilenceBetweenChunks = 200ms;

using HeaderBytes = std::array<std::uint8_t, format::ChunkHeader::kSize>;

std::size_t read_at(const read::InputFile& file, std::uint64_t offset, std::uint8_t* into,
                    std::size_t size) {
  const ssize_t got = ::pread(file.descriptor(), into, size, static_cast<off_t>(offset));
  return got < 0 ? 0 : static_cast<std::size_t>(got);
}

// Zeros if the file does not reach that far.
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

void LiveChunks::explain(const char* wait) {
  if (!std::exchange(explained_, true)) hooks_.notice(path_ + ": " + wait);
}

void LiveChunks::forget_chunk() {
  bytes_ = std::make_shared<base::Buffer>();
  given_ = 0;
}

bool LiveChunks::read_up_to(const read::InputFile& file, std::uint64_t size) {
  if (bytes_.use_count() > 1) {  // growing it would move the bytes of a chunk that is in use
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
LiveChunks::Found LiveChunks::look(const read::InputFile& file) {
  const bool followed =
      given_ > 0 && read::find_chunk_start(header_bytes_at(file, offset_ + given_), 0) == 0;
  const HeaderBytes bytes = header_bytes_at(file, offset_);
  const format::ChunkHeader header = format::ChunkHeader::decode(bytes);
  if (bytes == HeaderBytes{} || bytes != header_bytes_at(file, offset_)) return Found::live;
  if (!format::starts_with_magic(bytes) || !header.readable_version()) return Found::foreign;
  if (std::exchange(header_, header).encode() != header.encode()) changed_ = Clock::now();
  if (header.state == kHeaderInFlux) return Found::live;
  if (header.metadata_offset == 0 && header.checkpoint_offset == 0) return Found::live;
  if (header.size < std::max<std::uint64_t>(given_, format::ChunkHeader::kSize) ||
      header.size > limits_.chunk_size)
    return Found::foreign;
  if (header.size > given_) return read_up_to(file, header.size) ? Found::news : Found::live;
  last_ = header;
  if (!followed) return header.finished() ? Found::finished : Found::live;
  offset_ += given_;
  forget_chunk();
  return look(file);
}

// A repository's chunks start where the one before ends.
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

// Each snapshot has positions of its own, since a constant that one lacks may be in the next.
read::ChunkRest LiveChunks::snapshot(const read::InputFile& file) {
  if (given_ == 0) {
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
  const std::uint64_t from = std::exchange(given_, header_.size);
  return {chunk, std::max<std::uint64_t>(from, format::ChunkHeader::kSize)};
}

bool LiveChunks::is_over(const LiveFiles::State& state, Found found) {
  if (state.next && (found != Found::live || is_flushed_chunk(header_bytes_at(*state.next, 0))))
    return true;
  if (state.removed) return true;
  if (files_.locked()) {
    was_locked_ = true;
    if (found == Found::foreign) explain("it is compressed, so it is read when its recorder ends");
    return false;
  }
  if (was_locked_ || found == Found::foreign) return true;
  const auto silence = Clock::now() - changed_;
  if (found == Found::live) return silence > kSilenceOfTheDead && !files_.owner_lives();
  return (header_.flags & format::ChunkHeader::kLastChunk) != 0 || silence > kSilenceBetweenChunks;
}

// What could not be followed gets the treatment, and the messages, of any other reading.
void LiveChunks::leave_file(const read::InputFile& file) {
  const std::uint64_t start = offset_ + given_;
  const bool unflushed_rest = given_ > 0 && !header_.finished();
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
    const auto part = std::make_shared<std::optional<read::Part>>(std::move(rest));
    rest_of_file_.emplace([part] { return std::exchange(*part, std::nullopt); }, log_,
                          ReadOptions{.limits = limits_});
    rest_of_file_->continue_after(number_, position_);
  }
  files_.advance();
  forget_chunk();
  offset_ = 0;
  left_a_file_ = true;
  changed_ = Clock::now();
}

read::ChunkRest LiveChunks::next() {
  // Once a file seems over, everything is looked at once more before it is left.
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
      explain("waiting for a recording to start in it");
    } else if (const Found found = look(*state.current); found == Found::news) {
      read::ChunkRest rest = snapshot(*state.current);
      if (rest.chunk->shared_plans()) return rest;
      seemed_over = false;
      continue;
    } else if (is_over(state, found)) {
      if (std::exchange(seemed_over, !seemed_over)) leave_file(*state.current);
      continue;
    }
    seemed_over = false;
    if (hooks_.stop()) return {};
    std::this_thread::sleep_for(kLivePollInterval);
  }
}

}  // namespace jfr::detail::live

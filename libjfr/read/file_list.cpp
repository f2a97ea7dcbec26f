#include "read/file_list.hpp"

#include <fcntl.h>
#include <strings.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <deque>
#include <future>
#include <utility>

#include "base/file.hpp"

namespace jfr::detail::read {
namespace {

namespace fs = std::filesystem;

// How much of a file is read, and decompressed, ahead of its turn. The JDK's usual chunk fits.
constexpr std::size_t kReadAhead = std::size_t{16} << 20;
constexpr std::size_t kMaxFilesAhead = 4;

bool names_recording(const fs::path& path) {
  const auto is_jfr = [](const fs::path& name) {
    return ::strcasecmp(name.extension().c_str(), ".jfr") == 0;
  };
  if (path.filename().native().starts_with('.')) return false;
  const fs::path suffix = path.extension();
  const bool compressed = suffix == ".gz" || suffix == ".zip" || suffix == ".lz4" ||
                          suffix == ".xz" || suffix == ".zst";
  return is_jfr(compressed ? path.stem() : path);
}

// JDK 8 and 11 write the current chunk to a .part file, and keep an empty .jfr file for it, whose
// name may differ. This puts the .part file in its place. Only the validator and repair can read
// it.
void add_unfinished_part(std::vector<std::string>& paths) {
  std::error_code error;
  for (fs::directory_iterator entry(fs::path(paths.back()).parent_path(), error), end;
       !error && entry != end; entry.increment(error)) {
    if (entry->path().extension() != ".part" || entry->path().filename().native().starts_with('.'))
      continue;
    std::error_code vanished;
    if (fs::is_empty(paths.back(), vanished)) paths.back() = entry->path();
    return;
  }
}

// Adds the start time of each of the file's chunks to `starts`. Returns false if the headers cannot
// be relied on for that: the file is compressed, is still being written, or has anything but whole,
// finished chunks.
bool add_chunk_starts(const std::string& path, const Limits& limits,
                      std::vector<std::int64_t>& starts) {
  const base::File file(::open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK));
  const off_t size = file ? ::lseek(file.descriptor(), 0, SEEK_END) : -1;
  if (size < 0 || base::is_locked(file.descriptor())) return false;
  for (off_t offset = 0; offset < size;) {
    std::array<std::uint8_t, format::ChunkHeader::kSize> bytes{};
    if (::pread(file.descriptor(), bytes.data(), bytes.size(), offset) != std::ssize(bytes) ||
        !format::starts_with_magic(bytes))
      return false;
    Piece piece;
    piece.header = format::ChunkHeader::decode(bytes);
    if (!piece.header.finished() || fault_of(piece, bytes.size(), limits) != HeaderFault::none ||
        std::cmp_greater(piece.header.size, size - offset))
      return false;
    starts.push_back(piece.header.start_nanos);
    offset += static_cast<off_t>(piece.header.size);
  }
  return true;
}

}  // namespace

// A JVM names its chunk files by their start times, so sorting by name sorts by time. It keeps them
// in a subfolder of the folder that it was given.
Result<std::vector<std::string>> list_repository(const fs::path& folder, bool descend) {
  std::vector<std::string> files;
  std::vector<fs::path> folders;
  std::error_code error;
  for (fs::directory_iterator entry(folder, error), end; !error && entry != end;
       entry.increment(error)) {
    std::error_code vanished;
    if (entry->is_directory(vanished))
      folders.push_back(entry->path());
    else if (names_recording(entry->path()))
      files.push_back(entry->path());
  }
  if (error) return Error{ErrorCode::io, folder.string() + ": cannot list: " + error.message()};
  std::ranges::sort(files);
  if (!files.empty()) return files;
  if (descend && folders.size() == 1) return list_repository(folders[0], false);
  return Error{ErrorCode::not_a_recording,
               folder.string() + ": the folder has no .jfr files" +
                   (folders.empty() ? "" : "; name one of the folders in it")};
}

class FileList::Pass {
 public:
  Pass(std::vector<File> files, std::shared_ptr<ProblemLog> log, const ReadOptions& options,
       unsigned threads)
      : files_(std::move(files)),
        log_(std::move(log)),
        limits_(options.limits),
        any_start_(options.any_start),
        map_files_(options.map_files),
        files_ahead_(std::min<std::size_t>(threads - 1, kMaxFilesAhead)) {}

  std::optional<Part> next() {
    for (;;) {
      while (ahead_.size() <= files_ahead_ && next_ < files_.size()) begin_to_open(files_[next_++]);
      if (ahead_.empty()) return std::nullopt;
      Result<Part> part = ahead_.front().get();
      ahead_.pop_front();
      if (part) return *std::move(part);
      log_->add(0, part.error());
    }
  }

 private:
  // A pipe is opened only when its turn comes, since that may block.
  void begin_to_open(const File& file) {
    const bool at_once = files_ahead_ > 0 && files_.size() > 1 && !file.is_pipe;
    const std::launch when =
        at_once ? std::launch::async | std::launch::deferred : std::launch::deferred;
    ahead_.push_back(std::async(when, [this, &file, at_once] { return open(file, at_once); }));
  }

  Result<Part> open(const File& file, bool read_ahead) const {
    if (file.is_pipe && file.was_read)
      return Error{ErrorCode::invalid_argument, file.path + ": a pipe can be read only once"};
    const Result<InputFile> opened =
        file.spooled ? *file.spooled : InputFile::open(file.path, map_files_);
    if (!opened) return opened.error();
    Input input = opened->input();
    Part part = Part::open(opened->name(), std::move(input), limits_);
    part.starts_input = file.starts_input;
    part.input.share_buffers(buffers_);
    if (file.named && !any_start_) {
      if (const Status start = part.check_start(); !start) return start.error();
    }
    // A file that still grows must not be read to its present end.
    if (read_ahead && !part.input.grows()) part.input.peek(kReadAhead);
    return part;
  }

  std::vector<File> files_;
  std::shared_ptr<ProblemLog> log_;
  Limits limits_;
  bool any_start_;
  bool map_files_;
  std::size_t files_ahead_;
  std::shared_ptr<Input::BufferPool> buffers_ = Input::make_buffer_pool();
  std::size_t next_ = 0;
  // This is the last member, so that its threads have ended before the others are destroyed.
  std::deque<std::future<Result<Part>>> ahead_;
};

Status FileList::add(const std::string& path, const ReadOptions& options) {
  std::error_code missing;
  const fs::file_status status = fs::status(path, missing);
  if (path == "-" || !fs::is_directory(status)) {
    const bool is_pipe = path == "-" || (fs::exists(status) && !fs::is_regular_file(status));
    files_.push_back({.path = path, .named = true, .starts_input = true, .is_pipe = is_pipe});
    return {};
  }
  Result<std::vector<std::string>> paths = list_repository(path);
  if (!paths) return paths.error();
  if (options.any_start) add_unfinished_part(*paths);
  for (const std::string& each : *paths)
    files_.push_back({.path = each, .starts_input = &each == paths->data()});
  return {};
}

bool FileList::repeatable() const { return std::ranges::none_of(files_, &File::is_pipe); }

bool FileList::may_repeat_chunks(const Limits& limits) const {
  std::vector<std::int64_t> starts;
  for (const File& file : files_) {
    if (file.is_pipe || file.spooled || !add_chunk_starts(file.path, limits, starts)) return true;
  }
  std::ranges::sort(starts);
  return std::ranges::adjacent_find(starts) != starts.end();
}

Status FileList::make_repeatable() {
  for (File& file : files_) {
    if (!file.is_pipe || file.was_read) continue;
    const Result<InputFile> pipe = InputFile::open(file.path);
    if (!pipe) continue;  // each pass reports it
    Input input = pipe->input();
    const Result<InputFile> spooled = InputFile::spool(input, pipe->name());
    if (!spooled) return spooled.error();
    file.spooled = *spooled;
    file.is_pipe = false;
  }
  return {};
}

NextPart FileList::start_pass(std::shared_ptr<ProblemLog> log, const ReadOptions& options,
                              unsigned threads) {
  const auto pass = std::make_shared<Pass>(files_, std::move(log), options, threads);
  for (File& file : files_) file.was_read = true;
  return [pass] { return pass->next(); };
}

}  // namespace jfr::detail::read

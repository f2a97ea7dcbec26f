#include "read/recording_state.hpp"

#include <strings.h>

#include <algorithm>
#include <filesystem>
#include <thread>
#include <utility>

namespace jfr::detail::read {
namespace {

namespace fs = std::filesystem;

constexpr unsigned kMaxDefaultThreads = 8;
constexpr std::uint64_t kMaxDepthLimit = 4000;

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

RecordingState::RecordingState(ReadOptions options) : options_(std::move(options)) {
  options_.limits.depth = std::min(options_.limits.depth, kMaxDepthLimit);
}

Status RecordingState::start_with(Input input) {
  Part& part = unread_.emplace(Part::open(name_, std::move(input), options_.limits));
  const Status start = part.check_start();
  return !start && options_.any_start && start.error().code != ErrorCode::io ? Status() : start;
}

Result<Recording> RecordingState::open(const std::string& path, ReadOptions options) {
  auto state = std::make_shared<RecordingState>(std::move(options));
  if (std::error_code missing; path != "-" && fs::is_directory(path, missing)) {
    Result<std::vector<std::string>> paths = list_repository(path, true);
    if (!paths) return paths.error();
    state->paths_ = *std::move(paths);
    if (state->options_.any_start) add_unfinished_part(state->paths_);
    state->name_ = path;
    return Recording(std::move(state));
  }
  const Result<InputFile> file = InputFile::open(path);
  if (!file) return file.error();
  state->file_ = *file;
  state->name_ = file->name();
  if (const Status start = state->start_with(file->input()); !start) return start.error();
  return Recording(std::move(state));
}

Result<Recording> RecordingState::from_memory(base::Bytes bytes, std::string name,
                                              ReadOptions options) {
  auto state = std::make_shared<RecordingState>(std::move(options));
  state->memory_ = bytes;
  state->name_ = std::move(name);
  if (const Status start = state->start_with(Input(bytes)); !start) return start.error();
  return Recording(std::move(state));
}

NextPart RecordingState::folder_parts() const {
  return [paths = paths_, log = log_, limits = options_.limits,
          next = std::size_t{0}]() mutable -> std::optional<Part> {
    while (next < paths.size()) {
      const Result<InputFile> file = InputFile::open(paths[next++]);
      if (file) return Part::open(file->name(), file->input(), limits);
      log->add(0, file.error());
    }
    return std::nullopt;
  };
}

std::optional<Part> RecordingState::only_part() {
  if (unread_) return std::exchange(unread_, std::nullopt);
  if (!file_) return Part::open(name_, Input(memory_), options_.limits);
  if (file_->repeatable()) return Part::open(name_, file_->input(), options_.limits);
  log_->add(0, {ErrorCode::invalid_argument, name_ + ": a pipe can be read only once"});
  return std::nullopt;
}

ChunkStream RecordingState::chunks() { return {start_pass(), log_, options_}; }

ChunkCutter RecordingState::pieces() {
  return {start_pass(), options_, ChunkCutter::ChunkEnd::next_chunk};
}

std::vector<Error> RecordingState::problems() const {
  std::vector<Error> all = log_->list();
  if (refusal_) all.insert(all.begin(), *refusal_);
  if (all.size() > ProblemLog::kMaxProblems) all.pop_back();
  return all;
}

NextPart RecordingState::start_pass() {
  refusal_.reset();
  if (!paths_.empty()) return folder_parts();
  const auto part = std::make_shared<std::optional<Part>>(only_part());
  return [part] { return std::exchange(*part, std::nullopt); };
}

Status RecordingState::make_repeatable() {
  if (!file_ || file_->repeatable() || !unread_) return {};
  const Result<InputFile> spooled = InputFile::spool(unread_->input, name_);
  unread_.reset();
  if (!spooled) return spooled.error();
  file_ = *spooled;
  return {};
}

unsigned RecordingState::threads() const {
  if (options_.threads != 0) return options_.threads;
  return std::clamp(std::thread::hardware_concurrency(), 1U, kMaxDefaultThreads);
}

}  // namespace jfr::detail::read

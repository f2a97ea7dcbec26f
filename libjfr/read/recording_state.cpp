#include "read/recording_state.hpp"

#include <algorithm>
#include <filesystem>
#include <thread>
#include <utility>

namespace jfr::detail::read {
namespace {

constexpr unsigned kMaxDefaultThreads = 8;
constexpr std::uint64_t kMaxDepthLimit = 4000;

}  // namespace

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
  if (std::error_code missing; path != "-" && std::filesystem::is_directory(path, missing)) {
    if (const Status listed = state->files_.add(path, state->options_); !listed)
      return listed.error();
    state->name_ = path;
    return Recording(std::move(state));
  }
  const Result<InputFile> file = InputFile::open(path, state->options_.map_files);
  if (!file) return file.error();
  state->file_ = *file;
  state->name_ = file->name();
  if (const Status start = state->start_with(file->input()); !start) return start.error();
  return Recording(std::move(state));
}

Result<Recording> RecordingState::open_all(std::span<const std::string> paths,
                                           ReadOptions options) {
  if (paths.empty()) return Error{ErrorCode::invalid_argument, "there is no input to open"};
  if (paths.size() == 1) return open(paths[0], std::move(options));
  if (std::ranges::count(paths, "-") > 1)
    return Error{ErrorCode::invalid_argument, "only one input can be standard input"};
  auto state = std::make_shared<RecordingState>(std::move(options));
  for (const std::string& path : paths) {
    if (const Status listed = state->files_.add(path, state->options_); !listed)
      state->log_->add(0, listed.error());
  }
  if (state->files_.size() == 0) return state->log_->list().front();
  state->name_ = paths[0] + " and " + std::to_string(paths.size() - 1) + " more";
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

std::shared_ptr<RecordingState> RecordingState::reopen() const {
  auto other = std::make_shared<RecordingState>(options_);
  other->name_ = name_;
  other->files_ = files_;
  other->file_ = file_;
  other->memory_ = memory_;
  return other;
}

std::optional<Part> RecordingState::only_part() {
  if (unread_) return std::exchange(unread_, std::nullopt);
  if (!file_) return Part::open(name_, Input(memory_), options_.limits);
  if (file_->repeatable()) return Part::open(name_, file_->input(), options_.limits);
  log_->add(0, {ErrorCode::invalid_argument, name_ + ": a pipe can be read only once"});
  return std::nullopt;
}

ChunkStream RecordingState::chunks(std::shared_ptr<RepeatedChunks> repeats) {
  if (!repeats && may_repeat_chunks()) repeats = std::make_shared<RepeatedChunks>();
  return {start_pass(), log_, options_, std::move(repeats)};
}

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
  if (files_.size() > 0) return files_.start_pass(log_, options_, threads());
  return single_part(only_part());
}

bool RecordingState::repeatable() const {
  return file_ ? file_->repeatable() : files_.repeatable();
}

Status RecordingState::make_repeatable() {
  if (files_.size() > 0) return files_.make_repeatable();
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

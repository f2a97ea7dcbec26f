// The implementation of jfr::Recording: where its bytes come from, and its problems so far.
#pragma once

#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include <jfr/reader.hpp>

#include "read/chunk_stream.hpp"
#include "read/file_list.hpp"
#include "read/input.hpp"
#include "read/problem_log.hpp"

namespace jfr::detail::read {

/// Not thread-safe, apart from its log.
class RecordingState {
 public:
  static Result<Recording> open(const std::string& path, ReadOptions options);
  static Result<Recording> open_all(std::span<const std::string> paths, ReadOptions options);
  static Result<Recording> from_memory(base::Bytes bytes, std::string name, ReadOptions options);
  static RecordingState& of(const Recording& recording) { return *recording.state_; }

  explicit RecordingState(ReadOptions options);

  /// Makes another state for the same input, with an empty log. The input must be repeatable.
  std::shared_ptr<RecordingState> reopen() const;

  /// Starts a pass over the usable chunks. If the recording combines files, the pass leaves out
  /// what repeats an earlier chunk. With `repeats` it always does, and counts the chunks of other
  /// passes that shared that object as earlier.
  ChunkStream chunks(std::shared_ptr<RepeatedChunks> repeats = nullptr);
  /// Starts a pass over the usable chunks that leaves out no repeats.
  ChunkStream chunks_as_they_are() { return {start_pass(), log_, options_}; }
  /// Starts a pass that does not trust the sizes in the chunks' headers.
  ChunkCutter pieces();
  /// Records why a pass could not start. It counts as a problem only until the next pass starts.
  void refuse_pass(Error error) { refusal_ = std::move(error); }
  /// That refusal, if there is one, and then what the passes so far could not read.
  std::vector<Error> problems() const;
  bool combines_files() const { return files_.size() > 1; }
  /// Whether it combines files whose chunks may repeat each other.
  bool may_repeat_chunks() const {
    return combines_files() && files_.may_repeat_chunks(options_.limits);
  }
  /// Whether it can be read more than once.
  bool repeatable() const;
  /// Copies a pipe to a temporary file, so that it can be read more than once.
  Status make_repeatable();

  unsigned threads() const;
  ProblemLog& log() const { return *log_; }
  const std::shared_ptr<ProblemLog>& shared_log() const { return log_; }
  const ReadOptions& options() const { return options_; }
  const std::string& name() const { return name_; }

 private:
  NextPart start_pass();
  std::optional<Part> only_part();
  Status start_with(Input input);

  ReadOptions options_;
  std::shared_ptr<ProblemLog> log_ = std::make_shared<ProblemLog>();
  std::optional<Error> refusal_;
  std::string name_;
  // The recording is read from files_ if that list is not empty. Otherwise it is read from file_ if
  // that is set, or else from memory_.
  FileList files_;
  std::optional<InputFile> file_;
  base::Bytes memory_;
  std::optional<Part> unread_;  // opened to check its start, and kept for the first pass
};

}  // namespace jfr::detail::read

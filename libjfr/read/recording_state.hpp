// The implementation of jfr::Recording: where its bytes come from, and its problems so far.
#pragma once

#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include <jfr/reader.hpp>

#include "read/chunk_stream.hpp"
#include "read/input.hpp"
#include "read/problem_log.hpp"

namespace jfr::detail::read {

/// Lists the recordings in a repository folder, in order. With `descend`, a folder that has no
/// recordings and only one subfolder stands for that subfolder.
Result<std::vector<std::string>> list_repository(const std::filesystem::path& folder,
                                                 bool descend = true);

/// Not thread-safe, apart from its log.
class RecordingState {
 public:
  static Result<Recording> open(const std::string& path, ReadOptions options);
  static Result<Recording> from_memory(base::Bytes bytes, std::string name, ReadOptions options);
  static RecordingState& of(const Recording& recording) { return *recording.state_; }

  explicit RecordingState(ReadOptions options);

  /// Starts a pass over the usable chunks.
  ChunkStream chunks();
  /// Starts a pass that does not trust the sizes in the chunks' headers.
  ChunkCutter pieces();
  /// Records why a pass could not start. It counts as a problem only until the next pass starts.
  void refuse_pass(Error error) { refusal_ = std::move(error); }
  /// That refusal, if there is one, and then what the passes so far could not read.
  std::vector<Error> problems() const;
  /// Copies a pipe to a temporary file, so that it can be read more than once.
  Status make_repeatable();

  unsigned threads() const;
  ProblemLog& log() const { return *log_; }
  const ReadOptions& options() const { return options_; }
  const std::string& name() const { return name_; }

 private:
  NextPart start_pass();
  NextPart folder_parts() const;
  std::optional<Part> only_part();
  Status start_with(Input input);

  ReadOptions options_;
  std::shared_ptr<ProblemLog> log_ = std::make_shared<ProblemLog>();
  std::optional<Error> refusal_;
  std::string name_;
  // The bytes are in the files of paths_ if there are any, otherwise in file_, and otherwise in
  // memory_.
  std::vector<std::string> paths_;
  std::optional<InputFile> file_;
  base::Bytes memory_;
  std::optional<Part> unread_;  // opened to check its start, and kept for the first pass
};

}  // namespace jfr::detail::read

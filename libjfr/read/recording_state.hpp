#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include <jfr/reader.hpp>

#include "read/chunk_stream.hpp"
#include "read/input.hpp"
#include "read/problem_log.hpp"

namespace jfr::detail {

/// What a Recording is: where its bytes come from, and what has gone wrong so far.
class RecordingState {
 public:
  static Result<Recording> open(const std::string& path, ReadOptions options);
  static Result<Recording> from_memory(Bytes bytes, std::string name, ReadOptions options);
  static RecordingState& of(const Recording& recording) { return *recording.state_; }

  explicit RecordingState(ReadOptions options) : options_(std::move(options)) {}

  /// Starts a pass.
  ChunkStream chunks();
  /// Lets a pipe be read more than once, by way of a temporary file.
  Status make_repeatable();

  unsigned threads() const;
  ProblemLog& log() const { return *log_; }

 private:
  ChunkStream::NextPart folder_parts() const;
  std::optional<Part> only_part();

  ReadOptions options_;
  std::shared_ptr<ProblemLog> log_ = std::make_shared<ProblemLog>();
  std::string name_;
  // The bytes are in a folder's files, else in file_, else in memory_.
  std::vector<std::string> paths_;
  std::optional<InputFile> file_;
  Bytes memory_;
  std::optional<Part> unread_;  // opened to check its start, and kept for the first pass
};

}  // namespace jfr::detail

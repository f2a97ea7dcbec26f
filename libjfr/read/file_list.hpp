// The files of a recording that is made of a folder or of several inputs.
#pragma once

#include <cstddef>
#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "read/chunk_cutter.hpp"
#include "read/problem_log.hpp"

namespace jfr::detail::read {

/// Lists the recordings in a repository folder, in order. With `descend`, a folder that has no
/// recordings and only one subfolder stands for that subfolder.
Result<std::vector<std::string>> list_repository(const std::filesystem::path& folder,
                                                 bool descend = true);

/// A file is open only while a pass needs it, so there may be any number of them.
class FileList {
 public:
  /// Adds a file, a pipe, or the files of a folder. `options` is as for the passes.
  Status add(const std::string& path, const ReadOptions& options);

  std::size_t size() const { return files_.size(); }
  /// Whether a second pass would find all the files again.
  bool repeatable() const;
  /// False if the headers of the chunks show that no two of them begin at the same time.
  bool may_repeat_chunks(const Limits& limits) const;
  /// Copies each pipe that has not been read to a temporary file.
  Status make_repeatable();

  /// Starts a pass. A file that cannot be read is logged and left out. With more than one thread,
  /// the start of the next few files is decompressed in the background.
  NextPart start_pass(std::shared_ptr<ProblemLog> log, const ReadOptions& options,
                      unsigned threads);

 private:
  struct File {
    std::string path;
    /// Whether the user named it. If so, it must start like a recording.
    bool named = false;
    bool starts_input = false;
    bool is_pipe = false;
    bool was_read = false;
    std::optional<InputFile> spooled = std::nullopt;
  };
  class Pass;

  std::vector<File> files_;
};

}  // namespace jfr::detail::read

// A file that a recorder writes while other programs may read it.
#pragma once

#include <cstdint>
#include <memory>
#include <string>

#include <jfr/result.hpp>

#include "base/buffer.hpp"
#include "base/whole_file.hpp"
#include "format/chunk_header.hpp"
#include "os/process.hpp"

namespace jfr::detail::output {

/// A regular file that grows, with an advisory lock that tells readers so. It has a temporary name
/// until publish(), and is removed if that is never called.
class LiveFile {
 public:
  /// Refuses a path that another recorder is writing.
  static Result<std::unique_ptr<LiveFile>> create(const std::string& path);

  /// Renames the file to its path, replacing any file there.
  Status publish() { return name_.publish(); }

  std::uint64_t size() const { return size_; }
  Status append(base::Bytes bytes);
  Status overwrite(std::uint64_t offset, base::Bytes bytes);
  /// Truncates the file, to remove what a failed write has appended.
  void cut_to(std::uint64_t size) noexcept;

 private:
  explicit LiveFile(std::string path) : path_(std::move(path)) {}

  std::string path_;
  base::TemporaryName name_;
  os::ParentOnlyFile file_;
  std::uint64_t size_ = 0;
};

/// Takes the lock that marks a file or a folder as being recorded into.
Status lock_for_recording(int descriptor, const std::string& path);

}  // namespace jfr::detail::output

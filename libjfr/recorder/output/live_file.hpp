// A file that a recorder writes while other programs may read it.
#pragma once

#include <cstdint>
#include <string>
#include <utility>

#include <jfr/result.hpp>

#include "base/buffer.hpp"
#include "os/process.hpp"

namespace jfr::detail::output {

/// A regular file that grows, with an advisory lock that tells readers so. Its bytes stay in memory
/// until publish(), so a recorder that fails to start has touched no file.
class LiveFile {
 public:
  enum class IfLocked : std::uint8_t { refuse, take_another_name };

  explicit LiveFile(std::string path) : path_(std::move(path)) {}

  /// Puts the file at its path in one step. A file that is there is replaced, or overwritten if it
  /// cannot be replaced. `choice` applies if another recorder is writing that file.
  Status publish(IfLocked choice = IfLocked::refuse);

  const std::string& path() const { return path_; }
  std::uint64_t size() const { return size_; }
  Status append(base::Bytes bytes);
  Status overwrite(std::uint64_t offset, base::Bytes bytes);
  /// Truncates the file, to remove what a failed write has appended.
  void cut_to(std::uint64_t size) noexcept;

 private:
  Status write_new_file(bool may_replace);
  Status write_in_place(base::File existing);

  std::string path_;
  base::Buffer unpublished_;
  os::ParentOnlyFile file_;
  std::uint64_t size_ = 0;
};

/// Takes the lock that marks a file or a folder as being recorded into. It returns false if another
/// recorder holds it.
bool lock_for_recording(int descriptor);
Error locked_error(const std::string& path);

/// Whether the errno of a failure to create or rename a file says that its folder allows no such
/// change, or that the target is a mount point. The target itself may still be writable.
bool forbids_replacing(int cause);

/// Whether the path names something that exists and is no regular file, such as a pipe or a device.
bool names_stream(const std::string& path);

/// Returns a path like `path` that names nothing yet: app-4242.jfr for app.jfr in process 4242.
std::string unused_path_like(const std::string& path);

}  // namespace jfr::detail::output

// The POSIX file handling that the writer and the reader share.
#pragma once

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <climits>
#include <string>
#include <system_error>
#include <utility>

#include <jfr/result.hpp>

#include "base/buffer.hpp"

namespace jfr::detail::base {

/// Makes the error "PATH: cannot ACTION: CAUSE", with the cause taken from errno, which it keeps.
inline Error io_error(const std::string& path, const char* action) {
  const int cause = errno;
  Error error{ErrorCode::io,
              path + ": cannot " + action + ": " + std::generic_category().message(cause)};
  errno = cause;
  return error;
}

/// Returns a path that keeps its meaning if the working folder changes. An empty one stays empty.
inline std::string absolute_path(const std::string& path) {
  std::array<char, PATH_MAX> folder{};
  if (path.empty() || path[0] == '/' || ::getcwd(folder.data(), folder.size()) == nullptr)
    return path;
  return std::string(folder.data()).append("/").append(path);
}

/// Writes all the bytes. It returns false, with errno set, if a write fails.
inline bool write_all(int descriptor, Bytes bytes) {
  while (!bytes.empty()) {
    const ssize_t written = ::write(descriptor, bytes.data(), bytes.size());
    if (written < 0 && errno != EINTR) return false;
    if (written > 0) bytes = bytes.subspan(static_cast<std::size_t>(written));
  }
  return true;
}

/// Whether a running recorder holds its lock on the file or folder.
inline bool is_locked(int descriptor) {
  if (::flock(descriptor, LOCK_SH | LOCK_NB) != 0) return errno == EWOULDBLOCK;
  ::flock(descriptor, LOCK_UN);
  return false;
}

/// Owns a file descriptor.
class File {
 public:
  File() = default;
  explicit File(int descriptor) : descriptor_(descriptor) {}
  File(const File&) = delete;
  File& operator=(const File&) = delete;
  File(File&& other) noexcept : descriptor_(std::exchange(other.descriptor_, -1)) {}
  File& operator=(File&& other) noexcept {
    std::swap(descriptor_, other.descriptor_);
    return *this;
  }
  ~File() { close(); }

  explicit operator bool() const { return descriptor_ >= 0; }
  int descriptor() const { return descriptor_; }
  bool close() { return descriptor_ < 0 || ::close(std::exchange(descriptor_, -1)) == 0; }

 private:
  int descriptor_ = -1;
};

/// Replaces `out` with a file's bytes. It fails if there are more than `limit`.
inline Status read_whole_file(const std::string& path, std::size_t limit, Buffer& out) {
  constexpr std::size_t kStep = std::size_t{1} << 16;
  const File file(::open(path.c_str(), O_RDONLY | O_CLOEXEC));
  if (!file) return io_error(path, "read");
  for (out.clear(); out.size() <= limit;) {
    std::uint8_t* const room = out.room(kStep);
    const ssize_t got = ::read(file.descriptor(), room, kStep);
    if (got == 0) return {};
    if (got > 0) out.commit(room + got);
    if (got < 0 && errno != EINTR) return io_error(path, "read");
  }
  return Error{ErrorCode::limit, path + ": it has more than " + std::to_string(limit) + " bytes"};
}

}  // namespace jfr::detail::base

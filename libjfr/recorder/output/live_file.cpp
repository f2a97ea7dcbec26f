#include "recorder/output/live_file.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>

#include <chrono>
#include <cstdio>
#include <filesystem>
#include <thread>

namespace jfr::detail::output {

Status lock_for_recording(int descriptor, const std::string& path) {
  // Readers take the lock for an instant, to look at it. Doing without only costs them their hint.
  for (int tries = 0; tries < 100; ++tries) {
    if (::flock(descriptor, LOCK_EX | LOCK_NB) == 0 || errno != EWOULDBLOCK) break;
    if (base::is_locked(descriptor))
      return Error{ErrorCode::io, path + ": another recorder is writing it"};
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
  }
  return {};
}

Result<std::unique_ptr<LiveFile>> LiveFile::create(const std::string& path) {
  std::unique_ptr<LiveFile> live(new LiveFile(path));
  struct stat old{};
  old.st_mode = 0666;
  if (const base::File existing(::open(path.c_str(), O_WRONLY | O_CLOEXEC)); existing) {
    if (const Status free = lock_for_recording(existing.descriptor(), path); !free)
      return free.error();
    ::fstat(existing.descriptor(), &old);
  } else if (errno != ENOENT) {
    return base::io_error(path, "write");
  }

  std::error_code failure;
  const std::filesystem::path target = std::filesystem::weakly_canonical(path, failure);
  live->target_ = failure ? path : target.string();
  const std::string folder = live->target_.substr(0, live->target_.rfind('/') + 1);
  for (unsigned attempt = 0; !live->file_; ++attempt) {
    std::string name =
        folder + ".jfr-" + std::to_string(::getpid()) + "-" + std::to_string(attempt) + ".live";
    // A file that replaces another is no more readable than that one was.
    base::File file(
        ::open(name.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, old.st_mode & 0777U));
    if (!file && errno != EEXIST) return base::io_error(path, "create");
    if (file) live->temporary_ = std::move(name);
    live->file_ = os::ParentsFile(std::move(file));
  }
  if (const Status locked = lock_for_recording(live->file_.descriptor(), path); !locked)
    return locked.error();
  return live;
}

LiveFile::~LiveFile() {
  if (!temporary_.empty()) ::unlink(temporary_.c_str());
}

Status LiveFile::publish() {
  if (std::rename(temporary_.c_str(), target_.c_str()) != 0)
    return base::io_error(path_, "replace");
  temporary_.clear();
  return {};
}

Status LiveFile::overwrite(std::uint64_t offset, base::Bytes bytes) {
  while (!bytes.empty()) {
    const ssize_t written =
        ::pwrite(file_.descriptor(), bytes.data(), bytes.size(), static_cast<off_t>(offset));
    if (written < 0 && errno != EINTR) return base::io_error(path_, "write");
    if (written <= 0) continue;
    bytes = bytes.subspan(static_cast<std::size_t>(written));
    offset += static_cast<std::uint64_t>(written);
  }
  return {};
}

Status LiveFile::append(base::Bytes bytes) {
  Status written = overwrite(size_, bytes);
  if (written) size_ += bytes.size();
  return written;
}

void LiveFile::cut_to(std::uint64_t size) noexcept {
  // If even this fails, the next append writes over the rest.
  [[maybe_unused]] const int result = ::ftruncate(file_.descriptor(), static_cast<off_t>(size));
  size_ = size;
}

}  // namespace jfr::detail::output

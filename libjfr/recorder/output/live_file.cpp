// Creates, locks and extends the file of a running recording.
#include "recorder/output/live_file.hpp"

#include <fcntl.h>
#include <sys/file.h>

#include <chrono>
#include <thread>
#include <utility>

namespace jfr::detail::output {

Status lock_for_recording(int descriptor, const std::string& path) {
  // A reader holds the lock for an instant to test it, so try again. If locking keeps failing, go
  // on without it: readers then only miss that the file is still being written.
  for (int tries = 0; tries < 100; ++tries) {
    if (::flock(descriptor, LOCK_EX | LOCK_NB) == 0 || errno != EWOULDBLOCK) break;
    if (base::is_locked(descriptor))
      return Error{ErrorCode::io, path + ": another recorder is writing it"};
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
  }
  return {};
}

Result<std::unique_ptr<LiveFile>> LiveFile::create(const std::string& path) {
  if (const base::File existing(::open(path.c_str(), O_WRONLY | O_CLOEXEC)); existing) {
    if (const Status free = lock_for_recording(existing.descriptor(), path); !free)
      return free.error();
  } else if (errno != ENOENT) {
    return base::io_error(path, "write");
  }

  std::unique_ptr<LiveFile> live(new LiveFile(path));
  Result<base::File> file = live->name_.create(path);
  if (!file) return file.error();
  live->file_ = os::ParentOnlyFile(*std::move(file));
  if (const Status locked = lock_for_recording(live->file_.descriptor(), path); !locked)
    return locked.error();
  return live;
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
  // If truncating fails too, the next append overwrites the extra bytes.
  [[maybe_unused]] const int result = ::ftruncate(file_.descriptor(), static_cast<off_t>(size));
  size_ = size;
}

}  // namespace jfr::detail::output

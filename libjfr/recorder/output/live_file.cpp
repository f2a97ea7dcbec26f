// Creates, locks and extends the file of a running recording.
#include "recorder/output/live_file.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>

#include <algorithm>
#include <chrono>
#include <thread>
#include <utility>

#include "base/whole_file.hpp"

namespace jfr::detail::output {
namespace {

constexpr int kMaxTries = 100;

bool write_all_at(int descriptor, std::uint64_t offset, base::Bytes bytes) {
  while (!bytes.empty()) {
    const ssize_t written =
        ::pwrite(descriptor, bytes.data(), bytes.size(), static_cast<off_t>(offset));
    if (written < 0 && errno != EINTR) return false;
    if (written <= 0) continue;
    bytes = bytes.subspan(static_cast<std::size_t>(written));
    offset += static_cast<std::uint64_t>(written);
  }
  return true;
}

bool is_still_at(const base::File& file, const std::string& path) {
  struct stat opened{};
  struct stat named{};
  return ::fstat(file.descriptor(), &opened) == 0 && ::stat(path.c_str(), &named) == 0 &&
         opened.st_dev == named.st_dev && opened.st_ino == named.st_ino;
}

}  // namespace

// A reader tests the lock by taking a shared one for an instant, so a refusal does not yet mean
// that there is a recorder. A shared lock of our own tells the two apart, but NFS grants none to a
// descriptor that is open only for writing. There, a refusal that lasts is taken for a recorder's.
bool lock_for_recording(int descriptor) {
  bool only_readers = false;
  for (int tries = 0; tries < kMaxTries; ++tries) {
    // If the file system has no locks, the recording goes on. Readers then cannot tell that the
    // file is still being written.
    if (::flock(descriptor, LOCK_EX | LOCK_NB) == 0 || errno != EWOULDBLOCK) return true;
    only_readers = ::flock(descriptor, LOCK_SH | LOCK_NB) == 0;
    if (only_readers)
      ::flock(descriptor, LOCK_UN);
    else if (errno == EWOULDBLOCK)
      return false;
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
  }
  return only_readers;
}

Error locked_error(const std::string& path) {
  return {ErrorCode::io, path + ": another recorder is writing it"};
}

bool forbids_replacing(int cause) {
  return cause == EACCES || cause == EPERM || cause == EROFS || cause == EBUSY;
}

bool names_stream(const std::string& path) {
  struct stat existing{};
  return ::stat(path.c_str(), &existing) == 0 && !S_ISREG(existing.st_mode);
}

std::string unused_path_like(const std::string& path) {
  const std::size_t end = path.find_last_not_of('/') + 1;
  const std::size_t name = path.rfind('/', end - 1) + 1;
  const std::size_t ending = std::min(end, path.find(".jfr", name));
  const std::string stem = path.substr(0, ending) + "-" + std::to_string(::getpid());
  // Processes in different containers may have the same id.
  for (unsigned number = 1;; ++number) {
    std::string other = stem;
    if (number > 1) other.append("-").append(std::to_string(number));
    other.append(path, ending, end - ending);
    if (::access(other.c_str(), F_OK) != 0) return other;
  }
}

// Recorders may start at the same time. So the file that is replaced stays locked until the new one
// has its name, and a name that was free is taken only if it still is.
Status LiveFile::publish(IfLocked choice) {
  const std::string wanted = path_;
  // The path that the last try found taken. If open() still finds nothing there, it is a dangling
  // symbolic link, and may be replaced.
  std::string found_taken;
  for (int tries = 0; tries < kMaxTries; ++tries) {
    base::File existing(::open(path_.c_str(), O_WRONLY | O_CLOEXEC));
    if (!existing && errno != ENOENT) return base::io_error(path_, "write");
    if (existing && !lock_for_recording(existing.descriptor())) {
      if (choice == IfLocked::refuse) break;
      path_ = unused_path_like(wanted);
    } else if (!existing || is_still_at(existing, path_)) {
      Status written = write_new_file(existing || path_ == found_taken);
      if (written) return written;
      if (existing && forbids_replacing(errno)) return write_in_place(std::move(existing));
      if (errno != EEXIST) return written;
      found_taken = path_;
    }
  }
  return locked_error(path_);
}

// A failure leaves its cause in errno.
Status LiveFile::write_new_file(bool may_replace) {
  int cause = 0;
  Status status = [&]() -> Status {
    base::TemporaryName name;
    Result<base::File> created = name.create(path_);
    cause = errno;
    if (!created) return created.error();
    os::ParentOnlyFile file(*std::move(created));
    lock_for_recording(file.descriptor());  // nobody else knows the name
    Status written;
    if (!write_all_at(file.descriptor(), 0, unpublished_.bytes()))
      written = base::io_error(path_, "write");
    if (written) written = may_replace ? name.publish() : name.publish_if_absent();
    cause = errno;
    if (written) file_ = std::move(file);
    return written;
  }();
  if (status) unpublished_ = {};
  errno = cause;
  return status;
}

Status LiveFile::write_in_place(base::File existing) {
  os::ParentOnlyFile file(std::move(existing));
  if (::ftruncate(file.descriptor(), 0) != 0 ||
      !write_all_at(file.descriptor(), 0, unpublished_.bytes()))
    return base::io_error(path_, "write");
  file_ = std::move(file);
  unpublished_ = {};
  return {};
}

Status LiveFile::overwrite(std::uint64_t offset, base::Bytes bytes) {
  if (file_)
    return write_all_at(file_.descriptor(), offset, bytes) ? Status()
                                                           : base::io_error(path_, "write");
  if (const std::uint64_t end = offset + bytes.size(); end > unpublished_.size())
    unpublished_.fill(end - unpublished_.size(), 0);
  std::ranges::copy(bytes, unpublished_.data() + offset);
  return {};
}

Status LiveFile::append(base::Bytes bytes) {
  Status written = overwrite(size_, bytes);
  if (written) size_ += bytes.size();
  return written;
}

void LiveFile::cut_to(std::uint64_t size) noexcept {
  size_ = size;
  if (!file_) return unpublished_.truncate(size);
  // If truncating fails too, the next append overwrites the extra bytes.
  [[maybe_unused]] const int result = ::ftruncate(file_.descriptor(), static_cast<off_t>(size));
}

}  // namespace jfr::detail::output

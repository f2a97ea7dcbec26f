// Creates a file under a temporary name, and renames it when it is complete.
#include "base/whole_file.hpp"

#include <fcntl.h>
#include <sys/stat.h>

#include <cstdio>
#include <filesystem>
#include <utility>

namespace jfr::detail::base {

TemporaryName::~TemporaryName() {
  if (!temporary_.empty()) ::unlink(temporary_.c_str());
}

Result<File> TemporaryName::create(const std::string& path) {
  path_ = path;
  std::error_code unresolved;
  target_ = std::filesystem::weakly_canonical(path, unresolved).string();
  if (unresolved) target_ = path;
  struct stat existing{};
  const mode_t mode = ::stat(path.c_str(), &existing) == 0 ? existing.st_mode & 0777U : 0666U;

  // mkstemp() would give the file mode 0600, whatever the umask is.
  const std::string prefix =
      target_.substr(0, target_.rfind('/') + 1) + ".jfr-" + std::to_string(::getpid()) + "-";
  for (unsigned attempt = 0;; ++attempt) {
    std::string name = prefix + std::to_string(attempt) + ".part";
    if (File file(::open(name.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode)); file) {
      temporary_ = std::move(name);
      return file;
    }
    if (errno != EEXIST) return io_error(path, "create");
  }
}

Status TemporaryName::publish() {
  if (!temporary_.empty() && std::rename(temporary_.c_str(), target_.c_str()) != 0)
    return io_error(path_, "replace");
  temporary_.clear();
  return {};
}

// The destructor removes the temporary name. Some file systems have no links, and so no such check.
Status TemporaryName::publish_if_absent() {
  if (::link(temporary_.c_str(), target_.c_str()) == 0) return {};
  return errno == EEXIST ? io_error(path_, "create") : publish();
}

WholeFile::~WholeFile() = default;

Status WholeFile::open(const std::string& path) {
  path_ = path;
  struct stat existing{};
  const bool is_special = ::stat(path.c_str(), &existing) == 0 && !S_ISREG(existing.st_mode);
  if (path == "-" || path.empty() || is_special) {
    file_ = File(path == "-" ? ::fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 0)
                             : ::open(path.c_str(), O_WRONLY | O_CLOEXEC));
    return file_ ? Status() : io_error(path, "write");
  }
  Result<File> created = name_.create(path);
  if (!created) return created.error();
  file_ = *std::move(created);
  return {};
}

Status WholeFile::write(Bytes bytes) {
  return write_all(file_.descriptor(), bytes) ? Status() : io_error(path_, "write");
}

Status WholeFile::commit() { return file_.close() ? name_.publish() : io_error(path_, "write"); }

}  // namespace jfr::detail::base

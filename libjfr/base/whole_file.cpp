#include "base/whole_file.hpp"

#include <fcntl.h>
#include <sys/stat.h>

#include <cstdio>
#include <cstdlib>
#include <memory>

namespace jfr::detail::base {

WholeFile::~WholeFile() {
  if (!temporary_.empty()) ::unlink(temporary_.c_str());
}

Status WholeFile::open(const std::string& path) {
  path_ = target_ = path;
  struct stat existing{};
  const bool exists = ::stat(path.c_str(), &existing) == 0;
  if (path == "-" || path.empty() || (exists && !S_ISREG(existing.st_mode))) {
    file_ = File(path == "-" ? ::fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 0)
                             : ::open(path.c_str(), O_WRONLY | O_CLOEXEC));
    return file_ ? Status() : io_error(path, "write");
  }
  const std::unique_ptr<char, decltype(&std::free)> real(::realpath(path.c_str(), nullptr),
                                                         std::free);
  if (real) target_ = real.get();

  const std::string folder = target_.substr(0, target_.rfind('/') + 1);
  for (unsigned attempt = 0;; ++attempt) {
    const std::string name =
        folder + ".jfr-" + std::to_string(::getpid()) + "-" + std::to_string(attempt) + ".part";
    // A file that replaces another is no more readable than that one was.
    const int descriptor = ::open(name.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC,
                                  exists ? existing.st_mode & 0777U : 0666U);
    if (descriptor >= 0) {
      file_ = File(descriptor);
      temporary_ = name;
      return {};
    }
    if (errno != EEXIST) return io_error(path, "create");
  }
}

Status WholeFile::write(Bytes bytes) {
  return write_all(file_.descriptor(), bytes) ? Status() : io_error(path_, "write");
}

Status WholeFile::commit() {
  if (!file_.close()) return io_error(path_, "write");
  if (!temporary_.empty() && std::rename(temporary_.c_str(), target_.c_str()) != 0) {
    return io_error(path_, "replace");
  }
  temporary_.clear();
  return {};
}

}  // namespace jfr::detail::base

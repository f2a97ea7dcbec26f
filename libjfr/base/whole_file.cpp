// Creates a file under a temporary name, and renames it when it is complete.
#include "base/whole_file.hpp"

#include <fcntl.h>
#include <sys/stat.h>

#include <array>
#include <atomic>
#include <charconv>
#include <climits>
#include <cstdio>
#include <filesystem>
#include <utility>

namespace jfr::detail::base {

// The temporary names, where a signal handler can read them. If more files than this are unfinished
// at once, the others are not listed.
struct ListedName {
  enum class State : std::uint8_t { unused, changing, listed };
  std::atomic<State> state = State::unused;
  std::array<char, PATH_MAX> path{};
};

namespace {

std::array<ListedName, 4> listed_names;

ListedName* list_name(const std::string& path) {
  for (ListedName& each : listed_names) {
    ListedName::State unused = ListedName::State::unused;
    if (path.size() >= each.path.size() ||
        !each.state.compare_exchange_strong(unused, ListedName::State::changing))
      continue;
    each.path.at(path.copy(each.path.data(), path.size())) = '\0';
    each.state = ListedName::State::listed;
    return &each;
  }
  return nullptr;
}

void unlist_name(ListedName* name) {
  ListedName::State listed = ListedName::State::listed;
  if (name != nullptr) name->state.compare_exchange_strong(listed, ListedName::State::unused);
}

// The descriptor that a path such as /dev/stdout or /dev/fd/3 stands for, or -1. Opening or
// replacing its file would lose the descriptor's offset, and with it what a shell's >> is to append
// to.
int descriptor_named_by(std::filesystem::path path) {
  constexpr int kMaxLinks = 8;
  std::error_code no_link;
  for (int links = 0; links < kMaxLinks && !no_link; ++links) {
    if (std::filesystem::equivalent(path.parent_path(), "/dev/fd", no_link)) {
      const std::string name = path.filename();
      int descriptor = -1;
      const char* const end =
          std::from_chars(name.data(), name.data() + name.size(), descriptor).ptr;
      return end == name.data() + name.size() ? descriptor : -1;
    }
    path = path.parent_path() / std::filesystem::read_symlink(path, no_link);
  }
  return -1;
}

}  // namespace

void remove_temporary_files() noexcept {
  for (ListedName& each : listed_names) {
    ListedName::State listed = ListedName::State::listed;
    if (each.state.compare_exchange_strong(listed, ListedName::State::changing))
      ::unlink(each.path.data());
  }
}

TemporaryName::~TemporaryName() {
  if (!temporary_.empty()) ::unlink(temporary_.c_str());
  unlist_name(listed_);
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
    // It is listed first, so that there is no moment at which a signal would leave the file behind.
    unlist_name(std::exchange(listed_, list_name(name)));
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
  unlist_name(std::exchange(listed_, nullptr));
  return {};
}

// Unlike rename(), link() fails if the target exists. It leaves the temporary name, which the
// destructor removes. On a file system without hard links, the file is renamed with no such check.
Status TemporaryName::publish_if_absent() {
  if (::link(temporary_.c_str(), target_.c_str()) == 0) return {};
  return errno == EEXIST ? io_error(path_, "create") : publish();
}

WholeFile::~WholeFile() = default;

Status WholeFile::open(const std::string& path) {
  path_ = path;
  struct stat existing{};
  const bool is_special = ::stat(path.c_str(), &existing) == 0 && !S_ISREG(existing.st_mode);
  const int descriptor = path == "-" ? STDOUT_FILENO : descriptor_named_by(path);
  if (descriptor >= 0 || path.empty() || is_special) {
    file_ = File(descriptor >= 0 ? ::fcntl(descriptor, F_DUPFD_CLOEXEC, 0)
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

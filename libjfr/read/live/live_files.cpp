#include "read/live/live_files.hpp"

#include <fcntl.h>

#include <algorithm>
#include <charconv>
#include <csignal>
#include <filesystem>
#include <new>
#include <utility>
#include <vector>

#include "read/recording_state.hpp"

namespace jfr::detail::live {
namespace {

constexpr std::size_t kMaxOpenFiles = 128;

bool is_gone(const std::string& path) {
  std::error_code unknown;
  return !std::filesystem::exists(path, unknown) && !unknown;
}

bool is_a_folder(const std::filesystem::path& path) {
  std::error_code missing;
  return std::filesystem::is_directory(path, missing);
}

}  // namespace

LiveFiles::LiveFiles(const std::string& path) : is_folder_(is_a_folder(path)), path_(path) {
  if (!is_folder_) {
    if (const Result<read::InputFile> file = read::InputFile::open(path))
      queue_.push_back(*file);
    else
      status_ = file.error();
    return;
  }
  try {
    watcher_ = std::thread([this] {
      std::unique_lock lock(mutex_);
      try {
        while (!closed_.wait_for(lock, kLivePollInterval, [&] { return closing_; })) refresh();
      } catch (const std::bad_alloc&) {
        status_ = Error{ErrorCode::io, "out of memory"};
      }
    });
  } catch (const std::system_error& failure) {
    status_ = Error{ErrorCode::io, path + ": cannot watch: " + failure.what()};
  }
}

LiveFiles::~LiveFiles() {
  if (!watcher_.joinable()) return;
  {
    const std::scoped_lock lock(mutex_);
    closing_ = true;
  }
  closed_.notify_all();
  watcher_.join();
}

// A JVM writes into a subfolder that it makes in the folder that it was given.
void LiveFiles::enter_only_folder() {
  std::vector<std::string> folders;
  std::error_code error;
  for (std::filesystem::directory_iterator entry(path_, error), end; !error && entry != end;
       entry.increment(error)) {
    if (is_a_folder(entry->path())) folders.push_back(entry->path());
  }
  if (folders.size() > 1) {
    status_ = Error{ErrorCode::not_a_recording,
                    path_ + ": the folder has no .jfr files; name one of the folders in it"};
  }
  if (folders.size() != 1) return;
  // At start-up, a JVM makes an empty subfolder to test its permissions, and removes it again.
  const Result<std::vector<std::string>> files = read::list_repository(folders[0], false);
  if (!files && (files.error().code != ErrorCode::io || is_gone(folders[0]))) return;
  path_ = folders[0];
  entered_ = true;
  refresh();
}

void LiveFiles::refresh() {
  if (!is_folder_ || removed_ || !status_) return;
  const Result<std::vector<std::string>> paths = read::list_repository(path_, false);
  if (!paths) {
    removed_ = is_gone(path_);
    if (removed_) return;
    if (paths.error().code == ErrorCode::io) status_ = paths.error();
    if (status_ && !entered_) enter_only_folder();
    return;
  }
  entered_ = true;
  std::erase_if(seen_, [&](const auto& path) { return !std::ranges::binary_search(*paths, path); });
  for (const std::string& path : *paths) {
    if (queue_.size() == kMaxOpenFiles) return;
    if (!seen_.insert(path).second) continue;
    if (const Result<read::InputFile> file = read::InputFile::open(path))
      queue_.push_back(*file);
    else if (!is_gone(path))
      status_ = file.error();
  }
}

LiveFiles::State LiveFiles::state(bool fresh) {
  const std::scoped_lock lock(mutex_);
  if (fresh) refresh();
  const auto at = [&](std::size_t i) {
    return i < queue_.size() ? std::optional(queue_[i]) : std::nullopt;
  };
  return {at(0), at(1), removed_, status_};
}

void LiveFiles::advance() {
  const std::scoped_lock lock(mutex_);
  queue_.pop_front();
}

bool LiveFiles::locked() {
  const std::scoped_lock lock(mutex_);
  if (!is_folder_) return !queue_.empty() && base::is_locked(queue_.front().descriptor());
  const base::File folder(::open(path_.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC));
  return folder && base::is_locked(folder.descriptor());
}

// The folder's name is the date, the time and the process id, as in "2026_01_01_12_00_00_4242".
bool LiveFiles::owner_lives() {
  constexpr std::string_view kTime = "2026_01_01_12_00_00_";
  const std::scoped_lock lock(mutex_);
  std::error_code missing;
  const std::filesystem::path path = std::filesystem::canonical(path_, missing);
  const std::string name = (is_folder_ ? path : path.parent_path()).filename();
  if (name.size() <= kTime.size() || name[kTime.size() - 1] != '_') return false;
  pid_t owner = 0;
  std::from_chars(name.data() + kTime.size(), name.data() + name.size(), owner);
  // Signal 0 only tests whether the process exists. The id 1 belongs to a JVM in a container, and
  // outside the container it means another process.
  return owner > 1 && (::kill(owner, 0) == 0 || errno == EPERM);
}

}  // namespace jfr::detail::live

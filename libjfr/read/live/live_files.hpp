// Watches the folder or the file of a live recording.
#pragma once

#include <chrono>
#include <condition_variable>
#include <deque>
#include <memory>
#include <mutex>
#include <optional>
#include <set>
#include <string>
#include <thread>

#include "read/input.hpp"

namespace jfr::detail::live {

inline constexpr std::chrono::milliseconds kLivePollInterval{20};

/// The files of a live recording, in order. A producer may delete a file at any time, so a
/// background thread opens each one as it appears, however slow the reader is.
class LiveFiles {
 public:
  /// A snapshot of the files. Take it before reading a file, so that nothing that was written
  /// before the recording ended is missed.
  struct State {
    std::optional<read::InputFile> current;
    std::optional<read::InputFile> next;
    bool removed = false;  ///< The folder is gone.
    Status status;
  };

  /// `path` is a regular file or a folder.
  explicit LiveFiles(const std::string& path);
  LiveFiles(const LiveFiles&) = delete;
  LiveFiles& operator=(const LiveFiles&) = delete;
  LiveFiles(LiveFiles&&) = delete;
  LiveFiles& operator=(LiveFiles&&) = delete;
  ~LiveFiles();

  /// With `fresh`, the folder is listed again first.
  State state(bool fresh = false);
  /// Moves on from the current file.
  void advance();
  /// Whether libjfr's recorder holds its lock on the folder or the file, as it does while it runs.
  bool locked();
  /// Whether the JVM is still running whose process id is in the folder's name.
  bool owner_lives();

 private:
  void refresh();
  void enter_only_folder();

  bool is_folder_;
  std::mutex mutex_;
  std::string path_;
  bool entered_ = false;
  std::set<std::string> seen_;
  std::deque<read::InputFile> queue_;
  bool removed_ = false;
  Status status_;

  bool closing_ = false;
  std::condition_variable closed_;
  std::thread watcher_;
};

}  // namespace jfr::detail::live

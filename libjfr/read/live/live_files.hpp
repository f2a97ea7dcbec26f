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

/// The files of a live recording, in order. A producer may delete one at any time, so a thread
/// opens each as it appears, however slow their reader is.
class LiveFiles {
 public:
  /// Where things stand. It is taken before a file is read, so that nothing written before an
  /// end is missed.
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

  bool is_folder() const { return is_folder_; }
  /// With `fresh` it looks at the folder first.
  State state(bool fresh = false);
  /// Moves on from the current file.
  void advance();
  /// Whether libjfr's recorder has the folder or the file, which it locks while it lives.
  bool locked();
  /// Whether the process lives that a JVM's folder is named after.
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

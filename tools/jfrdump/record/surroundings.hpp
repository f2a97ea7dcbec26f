// What both ways of recording need: the profiler's libraries, its messages, and the user's signals.
#pragma once

#include <chrono>
#include <csignal>
#include <filesystem>
#include <optional>
#include <string>

#include <jfr/result.hpp>

namespace jfrdump::record {

/// Finds libjfr-agent.so for "agent", or libjfr-preload.so for "preload".
jfr::Result<std::filesystem::path> find_library(const std::string& name);

/// Empty if the file cannot be read. Past 16 MiB, it has only the start.
std::string text_of_file(const std::filesystem::path& path);

/// Shows the lines of the profiler's log on our standard error.
class LogRelay {
 public:
  /// Shows the whole lines of `log` that are new.
  void show(const std::string& log);
  bool has_shown_any() const { return shown_ > 0; }

 private:
  std::size_t shown_ = 0;
};

/// While it exists, the signals that would end this program wait to be taken, as does SIGCHLD.
class HeldSignals {
 public:
  HeldSignals();
  HeldSignals(const HeldSignals&) = delete;
  HeldSignals& operator=(const HeldSignals&) = delete;
  HeldSignals(HeldSignals&&) = delete;
  HeldSignals& operator=(HeldSignals&&) = delete;
  /// Discards those that have not been taken.
  ~HeldSignals();

  std::optional<siginfo_t> take(std::chrono::nanoseconds timeout) const;
  const sigset_t& earlier_mask() const { return before_; }

 private:
  sigset_t held_ = {};
  sigset_t before_ = {};
};

}  // namespace jfrdump::record

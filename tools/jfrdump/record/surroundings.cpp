#include "surroundings.hpp"

#include <fmt/core.h>
#include <pthread.h>

#include <string_view>

#include "base/file.hpp"
#include "cli/messages.hpp"

namespace jfrdump::record {

namespace fs = std::filesystem;

jfr::Result<fs::path> find_library(const std::string& name) {
  const std::string file = "libjfr-" + name + ".so";
  std::error_code missing;
  const fs::path own_folder = fs::read_symlink("/proc/self/exe", missing).parent_path();
  const fs::path installed = own_folder / fs::path(JFR_LIBDIR).lexically_relative(JFR_BINDIR);
  // The first is its place in a build folder.
  for (const fs::path& folder : {own_folder / ".." / name, installed, fs::path(JFR_LIBDIR)}) {
    if (fs::path found = fs::canonical(folder / file, missing); !missing) return found;
  }
  return jfr::Error{
      jfr::ErrorCode::io,
      fmt::format("there is no {} in {}{}", file, installed.lexically_normal().string(),
                  name == "agent" ? "; it is built only if a JDK is found" : "")};
}

std::string text_of_file(const fs::path& path) {
  jfr::detail::base::Buffer text;
  static_cast<void>(jfr::detail::base::read_whole_file(path, std::size_t{16} << 20, text));
  return std::string(text.text());
}

void LogRelay::show(const std::string& log) {
  for (std::size_t end = 0; (end = log.find('\n', shown_)) != std::string::npos; shown_ = end + 1)
    cli::tell(std::string_view(log).substr(shown_, end - shown_));
}

HeldSignals::HeldSignals() {
  ::sigemptyset(&held_);
  for (const int signal : {SIGINT, SIGQUIT, SIGTERM, SIGHUP}) {
    // One that is ignored, as under nohup, stays so.
    if (struct sigaction action{};
        ::sigaction(signal, nullptr, &action) == 0 && action.sa_handler != SIG_IGN)
      ::sigaddset(&held_, signal);
  }
  // If SIGCHLD were ignored, a child's exit status would be discarded.
  static_cast<void>(std::signal(SIGCHLD, SIG_DFL));
  ::sigaddset(&held_, SIGCHLD);
  ::pthread_sigmask(SIG_BLOCK, &held_, &before_);
}

HeldSignals::~HeldSignals() {
  while (take({})) {
  }
  ::pthread_sigmask(SIG_SETMASK, &before_, nullptr);
}

std::optional<siginfo_t> HeldSignals::take(std::chrono::nanoseconds timeout) const {
  const auto seconds = std::chrono::duration_cast<std::chrono::seconds>(timeout);
  const timespec limit{seconds.count(), (timeout - seconds).count()};
  siginfo_t info{};
  return ::sigtimedwait(&held_, &info, &limit) > 0 ? std::optional(info) : std::nullopt;
}

}  // namespace jfrdump::record

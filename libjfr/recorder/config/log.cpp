// Writes messages to standard error or to a file, without harm to the host program.
#include "recorder/config/log.hpp"

#include <fcntl.h>
#include <poll.h>
#include <pthread.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <csignal>
#include <cstddef>
#include <ctime>
#include <utility>

#include "base/file.hpp"

namespace jfr::detail::config {
namespace {

constexpr int kLogTimeoutMillis = 250;

// A pipe that polls as writable takes this many bytes at once, and keeps them together.
using Line = std::array<char, 4096>;

// It does not allocate, since the message may be about a lack of memory.
std::string_view make_line(Line& line, std::string_view speaker, std::string_view message) {
  std::size_t size = 0;
  for (const std::string_view part : {speaker, std::string_view(": "), message})
    size += part.copy(line.data() + size, line.size() - 1 - size);
  // A path may hold a line end or a terminal's escape code.
  std::replace_if(
      line.data(), line.data() + size, [](unsigned char each) { return each < ' '; }, '?');
  line[size] = '\n';
  return {line.data(), size + 1};
}

// A write to a closed pipe, or past the limit on file size, raises a signal that would end the
// program. That signal is blocked during the write, and then taken.
bool write_line(int descriptor, std::string_view line) {
  pollfd target{.fd = descriptor, .events = POLLOUT, .revents = 0};
  if (::poll(&target, 1, kLogTimeoutMillis) == 0) return false;
  sigset_t raised;
  sigset_t before;
  ::sigemptyset(&raised);
  ::sigaddset(&raised, SIGPIPE);
  ::sigaddset(&raised, SIGXFSZ);
  ::pthread_sigmask(SIG_BLOCK, &raised, &before);
  const bool written = base::write_all(descriptor, base::as_bytes(line));
  if (const timespec no_wait{}; !written && (errno == EPIPE || errno == EFBIG))
    ::sigtimedwait(&raised, nullptr, &no_wait);
  ::pthread_sigmask(SIG_SETMASK, &before, nullptr);
  return written;
}

bool append_line(const std::string& path, std::string_view line) {
  const base::File file(
      ::open(path.c_str(), O_WRONLY | O_APPEND | O_CREAT | O_CLOEXEC | O_NONBLOCK, 0666));
  return file && write_line(file.descriptor(), line);
}

// An empty path stands for standard error.
Say say_in(std::string path, std::string speaker) {
  return [path = std::move(path), speaker = std::move(speaker)](std::string_view message) {
    const int saved = errno;
    Line room;
    const std::string_view line = make_line(room, speaker, message);
    if (path.empty() || !append_line(path, line)) write_line(STDERR_FILENO, line);
    errno = saved;
  };
}

}  // namespace

Say say_on_standard_error(std::string speaker) { return say_in("", std::move(speaker)); }

Result<Say> open_log(const Option& option, std::string speaker) {
  const std::string word = lower_case(option.value);
  if (word.empty()) return option.invalid("expected stderr, off or a path");
  if (word == "off") return Say([](std::string_view) {});
  if (word == "stderr") return say_on_standard_error(std::move(speaker));
  const Result<std::string> path = option.path();
  if (!path) return path.error();
  return say_in(base::absolute_path(*path), std::move(speaker));
}

}  // namespace jfr::detail::config

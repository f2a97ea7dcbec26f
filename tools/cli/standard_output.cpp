// Writes to standard output, and escapes control characters if that is a terminal.
#include "cli/standard_output.hpp"

#include <sys/ioctl.h>
#include <unistd.h>

#include <cerrno>
#include <charconv>
#include <cstdio>
#include <cstdlib>
#include <system_error>

#include "cli/messages.hpp"

namespace cli {
namespace {

jfr::Status write_raw(std::string_view text) {
  if (std::fwrite(text.data(), 1, text.size(), stdout) == text.size()) return {};
  if (errno == EPIPE) std::_Exit(kExitDone);
  return jfr::Error{jfr::ErrorCode::io,
                    "standard output: cannot write: " + std::generic_category().message(errno)};
}

}  // namespace

jfr::Status write_standard_output(std::string_view text) {
  static const bool terminal = [] {
    // No buffering: callers write large pieces, and each call must report whether its own piece was
    // written.
    static_cast<void>(std::setvbuf(stdout, nullptr, _IONBF, 0));
    return ::isatty(STDOUT_FILENO) != 0;
  }();
  return terminal ? write_raw(without_controls(text)) : write_raw(text);
}

std::size_t terminal_width() {
  if (::isatty(STDOUT_FILENO) == 0) return 0;
  winsize size{};
  std::size_t columns = ::ioctl(STDOUT_FILENO, TIOCGWINSZ, &size) == 0 ? size.ws_col : 0;
  // NOLINTNEXTLINE(concurrency-mt-unsafe): no thread changes the environment
  if (const char* const wanted = std::getenv("COLUMNS")) {
    const std::string_view text = wanted;
    std::from_chars(text.data(), text.data() + text.size(), columns);
  }
  return columns;
}

}  // namespace cli

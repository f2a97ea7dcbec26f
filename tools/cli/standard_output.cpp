// Writes to standard output, and escapes control characters if that is a terminal.
#include "cli/standard_output.hpp"

#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <string>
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

}  // namespace cli

// Prints errors, notices and progress on standard error.
#include "cli/messages.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <chrono>
#include <csignal>
#include <cstdint>
#include <cstdio>
#include <exception>
#include <new>
#include <utility>

namespace cli {
namespace {

const char* program_in_messages = "";

bool progress_shown = false;

void clear_progress() {
  if (std::exchange(progress_shown, false)) static_cast<void>(std::fprintf(stderr, "\r%60s\r", ""));
}

void say(const char* message) {
  clear_progress();
  static_cast<void>(std::fprintf(stderr, "%s: %s\n", program_in_messages, message));
}

}  // namespace

int guarded(const char* program, const std::function<int()>& body) noexcept {
  program_in_messages = program;
  // With these signals ignored, write() reports a closed pipe or a file-size limit as an error.
  static_cast<void>(std::signal(SIGPIPE, SIG_IGN));
  static_cast<void>(std::signal(SIGXFSZ, SIG_IGN));
  try {
    const int exit_code = body();
    clear_progress();
    return exit_code;
  } catch (const std::bad_alloc&) {
    say("out of memory");
  } catch (const std::exception& failure) {
    say(failure.what());
  }
  return kExitBadInput;
}

const char* program_name() { return program_in_messages; }

jfr::Error usage_error(std::string message) {
  return {jfr::ErrorCode::invalid_argument, std::move(message)};
}

void tell(std::string_view message) { say(without_controls(message).c_str()); }

void show_progress(std::uint64_t bytes_read) {
  static const bool wanted = ::isatty(STDERR_FILENO) != 0 && ::isatty(STDOUT_FILENO) == 0;
  const auto now = std::chrono::steady_clock::now();
  static auto next = now + std::chrono::seconds(1);
  if (!wanted || now < next) return;
  next = now + std::chrono::milliseconds(200);
  progress_shown = true;
  fmt::print(stderr, "\r{}: {} MB read", program_name(), bytes_read / 1'000'000);
}

void show_status(std::string_view text) {
  if (::isatty(STDERR_FILENO) == 0) return;
  clear_progress();
  progress_shown = true;
  fmt::print(stderr, "{}: {}", program_name(), text);
}

int finish(const jfr::Status& status) {
  if (status) return kExitDone;
  tell(status.error().message);
  const jfr::ErrorCode code = status.error().code;
  return code == jfr::ErrorCode::invalid_argument || code == jfr::ErrorCode::io ? kExitUsage
                                                                                : kExitBadInput;
}

std::string without_controls(std::string_view text) {
  std::string safe;
  safe.reserve(text.size());
  for (const char character : text) {
    const auto byte = static_cast<std::uint8_t>(character);
    const bool c1 = byte >= 0x80 && byte < 0xA0 && safe.ends_with('\xC2');
    if (c1) safe.pop_back();
    if (c1 || byte == 0x7f || (byte < ' ' && byte != '\n' && byte != '\t'))
      safe += fmt::format("\\u{:04x}", byte);
    else
      safe += character;
  }
  return safe;
}

}  // namespace cli

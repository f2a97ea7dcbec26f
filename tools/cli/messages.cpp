#include "cli/messages.hpp"

#include <fmt/format.h>

#include <csignal>
#include <cstdint>
#include <cstdio>
#include <exception>
#include <new>
#include <utility>

namespace cli {
namespace {

const char* program_in_messages = "";

void say(const char* message) {
  static_cast<void>(std::fprintf(stderr, "%s: %s\n", program_in_messages, message));
}

}  // namespace

int guarded(const char* program, const std::function<int()>& body) noexcept {
  program_in_messages = program;
  // Both then come back from write() as errors.
  static_cast<void>(std::signal(SIGPIPE, SIG_IGN));
  static_cast<void>(std::signal(SIGXFSZ, SIG_IGN));
  try {
    return body();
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

int finish(const jfr::Status& status) {
  if (status) return kExitDone;
  say(without_controls(status.error().message).c_str());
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

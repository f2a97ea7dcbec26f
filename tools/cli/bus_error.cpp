#include "cli/bus_error.hpp"

#include <unistd.h>

#include <array>
#include <csignal>
#include <cstddef>

#include <jfr/rewrite.hpp>

#include "cli/messages.hpp"

namespace cli {
namespace {

std::array<char, 512> shrink_message;
std::size_t shrink_message_size = 0;

extern "C" void on_bus_error(int /*signal*/) {
  [[maybe_unused]] const ssize_t written =
      ::write(STDERR_FILENO, shrink_message.data(), shrink_message_size);
  jfr::remove_unfinished_files();
  ::_exit(kExitBadInput);
}

}  // namespace

void exit_on_bus_error(const std::string& file) {
  const std::string message = program_name() + (": " + without_controls(file).substr(0, 400)) +
                              ": the file shrank, or its disk failed, while it was being read\n";
  shrink_message_size = message.copy(shrink_message.data(), shrink_message.size());
  static_cast<void>(std::signal(SIGBUS, on_bus_error));
}

}  // namespace cli

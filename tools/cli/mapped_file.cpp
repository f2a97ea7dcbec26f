// Maps an input file, and handles the SIGBUS that comes if the file shrinks.
#include "cli/mapped_file.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <cstddef>
#include <utility>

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

std::optional<std::span<const std::uint8_t>> map_file(const std::string& path) {
  // Check the type before opening: if we opened a named pipe and closed it again, its writer would
  // get a SIGPIPE.
  struct stat facts{};
  if (path == "-" || ::stat(path.c_str(), &facts) != 0 || !S_ISREG(facts.st_mode) ||
      !std::in_range<std::size_t>(facts.st_size)) {
    return std::nullopt;
  }
  const int descriptor = ::open(path.c_str(), O_RDONLY | O_CLOEXEC);
  if (descriptor < 0) return std::nullopt;
  const auto size = static_cast<std::size_t>(facts.st_size);
  // A locked file is still being recorded. It is not mapped, since its header would soon describe
  // more bytes than the mapping has.
  const bool is_live = ::flock(descriptor, LOCK_SH | LOCK_NB) != 0 && errno == EWOULDBLOCK;
  ::flock(descriptor, LOCK_UN);
  const void* const address =
      is_live ? MAP_FAILED : ::mmap(nullptr, size, PROT_READ, MAP_PRIVATE, descriptor, 0);
  ::close(descriptor);
  if (address == MAP_FAILED) return std::nullopt;

  const std::string message = program_name() + (": " + without_controls(path).substr(0, 400)) +
                              ": the file shrank, or its disk failed, while it was being read\n";
  shrink_message_size = message.copy(shrink_message.data(), shrink_message.size());
  static_cast<void>(std::signal(SIGBUS, on_bus_error));
  return std::span(static_cast<const std::uint8_t*>(address), size);
}

}  // namespace cli

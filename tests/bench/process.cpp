// Runs a process and measures it.
#include <fcntl.h>
#include <fmt/format.h>
#include <spawn.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <fstream>
#include <stdexcept>
#include <thread>

#include "base/file.hpp"
#include "bench/bench.hpp"
#include "support/shell.hpp"

namespace bench {
namespace {

using jfr::detail::base::File;

pid_t spawn(Command command, const std::array<int, 3>& standard_files) {
  std::vector<char*> arguments;
  for (std::string& word : command) arguments.push_back(word.data());
  arguments.push_back(nullptr);
  posix_spawn_file_actions_t actions{};
  posix_spawn_file_actions_init(&actions);
  int number = 0;
  for (const int descriptor : standard_files)
    posix_spawn_file_actions_adddup2(&actions, descriptor, number++);
  pid_t child = 0;
  const int failure =
      ::posix_spawnp(&child, arguments[0], &actions, nullptr, arguments.data(), environ);
  posix_spawn_file_actions_destroy(&actions);
  if (failure != 0) throw std::runtime_error("cannot run " + command[0]);
  return child;
}

File open_file(const std::string& path, int flags) {
  File file(::open(path.c_str(), flags | O_CLOEXEC, 0666));
  if (!file) throw std::runtime_error(jfr::detail::base::io_error(path, "open").message);
  return file;
}

// The peak that the system keeps counts the pages of mapped files too, so this has to be sampled.
double private_megabytes(pid_t process) {
  std::ifstream status(fmt::format("/proc/{}/status", process));
  double kibibytes = 0;
  for (std::string word; status >> word;) {
    if (word == "RssAnon:") status >> kibibytes;
  }
  return kibibytes * 1024 / 1e6;
}

double seconds_in(const timeval& time) {
  return static_cast<double>(time.tv_sec) + static_cast<double>(time.tv_usec) / 1e6;
}

}  // namespace

Cost run(const Command& command, const RunOptions& options) {
  const test::Scratch scratch;
  const File output = open_file(options.output, O_WRONLY | O_CREAT | O_TRUNC);
  const File messages = open_file(scratch.path("messages"), O_WRONLY | O_CREAT);
  File input = open_file(options.piped.empty() ? "/dev/null" : options.piped, O_RDONLY);
  pid_t feeder = 0;
  if (!options.piped.empty()) {
    std::array<int, 2> ends{};
    if (::pipe2(ends.data(), O_CLOEXEC) != 0) throw std::runtime_error("cannot make a pipe");
    feeder = spawn({"cat"}, {input.descriptor(), File(ends[1]).descriptor(), STDERR_FILENO});
    input = File(ends[0]);
  }

  Cost cost;
  const auto start = std::chrono::steady_clock::now();
  const pid_t child =
      spawn(command, {input.descriptor(), output.descriptor(), messages.descriptor()});
  input.close();
  int status = -1;
  rusage usage{};
  while (::wait4(child, &status, options.watch_memory ? WNOHANG : 0, &usage) == 0) {
    cost.private_megabytes = std::max(cost.private_megabytes, private_megabytes(child));
    std::this_thread::sleep_for(std::chrono::microseconds(500));
  }
  cost.seconds = std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
  cost.cpu_seconds = seconds_in(usage.ru_utime) + seconds_in(usage.ru_stime);
  if (feeder != 0) ::waitpid(feeder, nullptr, 0);
  if (status != 0) {
    throw std::runtime_error(fmt::format("failed: {}\n{}", fmt::join(command, " "),
                                         test::read_file(scratch.path("messages"))));
  }
  return cost;
}

}  // namespace bench

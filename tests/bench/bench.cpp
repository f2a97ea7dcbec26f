// Times the tools beside the JDK's, whole process against whole process. Usage: bench FOLDER
#include <fcntl.h>
#include <fmt/format.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <filesystem>
#include <stdexcept>
#include <string>
#include <thread>
#include <vector>

#include "support/jdks.hpp"
#include "support/shell.hpp"

namespace {

using Command = std::vector<std::string>;

constexpr int kPairs = 5;

struct Job {
  std::string name;
  Command ours;
  Command peer;
  double target = 0;  // 0 if it is only reported
};

double seconds_of(Command command) {
  std::vector<char*> arguments;
  for (std::string& word : command) arguments.push_back(word.data());
  arguments.push_back(nullptr);
  posix_spawn_file_actions_t actions{};
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, "/dev/null", O_WRONLY, 0);
  const auto start = std::chrono::steady_clock::now();
  pid_t child = 0;
  int status = -1;
  if (::posix_spawn(&child, arguments[0], &actions, nullptr, arguments.data(), environ) == 0)
    ::waitpid(child, &status, 0);
  const std::chrono::duration<double> taken = std::chrono::steady_clock::now() - start;
  posix_spawn_file_actions_destroy(&actions);
  if (status != 0) throw std::runtime_error(fmt::format("failed: {}", fmt::join(command, " ")));
  return taken.count();
}

double median(std::vector<double> values) {
  std::ranges::sort(values);
  return values[values.size() / 2];
}

// Whether it met its target.
bool compare(const Job& job) {
  seconds_of(job.ours);  // warms the page cache
  std::vector<double> ours;
  std::vector<double> peer;
  std::vector<double> ratios;
  for (int pair = 0; pair < kPairs; ++pair) {
    peer.push_back(seconds_of(job.peer));
    ours.push_back(seconds_of(job.ours));
    ratios.push_back(peer.back() / ours.back());
  }
  const bool met = median(ratios) >= job.target;
  fmt::print("{:<24} {:>8.3f} {:>8.3f} {:>7.1f}x {:>6.1f}-{:<6.1f} {}\n", job.name, median(ours),
             median(peer), median(ratios), std::ranges::min(ratios), std::ranges::max(ratios),
             job.target == 0 ? "" : fmt::format("{}x {}", job.target, met ? "met" : "MISSED"));
  static_cast<void>(std::fflush(stdout));
  return met;
}

std::string record(const test::Jdk& jdk, const std::string& path, int megabytes) {
  seconds_of({jdk.home + "/bin/java", test::source_path("tests/bench/Workload.java"), path,
              std::to_string(megabytes)});
  fmt::print("{}: {:.1f} MB\n", std::filesystem::path(path).filename().string(),
             static_cast<double>(std::filesystem::file_size(path)) / 1e6);
  return path;
}

bool run(const std::string& folder) {
  const std::optional<test::Jdk> jdk = test::find_jdk(25);
  if (!jdk) throw std::runtime_error("the benchmark needs JDK 25; name its home in JFR_TEST_JDKS");
  std::filesystem::create_directories(folder);
  const std::string large = record(*jdk, folder + "/large.jfr", 150);
  const std::string medium = record(*jdk, folder + "/medium.jfr", 0);

  const std::string jfr = jdk->home + "/bin/jfr";
  const std::string jfrdump = JFR_BUILD_DIR "/tools/jfrdump/jfrdump";
  const std::vector<Job> jobs = {
      {"summary, large", {jfrdump, "summary", large}, {jfr, "summary", large}, 10},
      {"print --json, medium",
       {jfrdump, "print", "--json", medium},
       {jfr, "print", "--json", medium},
       10},
      {"print, medium", {jfrdump, "print", medium}, {jfr, "print", medium}},
      {"print --xml, medium", {jfrdump, "print", "--xml", medium}, {jfr, "print", "--xml", medium}},
  };
  fmt::print(
      "\nSeconds, the median of {} alternating pairs on {} cores, with output to /dev/null.\n",
      kPairs, std::thread::hardware_concurrency());
  fmt::print("{:<24} {:>8} {:>8} {:>8} {:^13} {}\n", "Job", "libjfr", "JDK 25", "Ratio", "Range",
             "Target");
  return std::ranges::count_if(jobs, compare) == std::ssize(jobs);
}

}  // namespace

int main(int argc, char** argv) {
  try {
    return run(argc > 1 ? argv[1] : ".") ? 0 : 1;
  } catch (const std::exception& failure) {
    static_cast<void>(std::fprintf(stderr, "bench: %s\n", failure.what()));
    return 2;
  }
}

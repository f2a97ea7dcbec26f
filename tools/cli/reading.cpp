#include "cli/reading.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <cstdio>

#include "cli/mapped_file.hpp"
#include "cli/messages.hpp"

namespace cli {
namespace {

// A line on the terminal, once the work has taken a second. Not if the data goes there too.
class Progress {
 public:
  void show(std::uint64_t bytes) {
    const auto now = std::chrono::steady_clock::now();
    if (!wanted_ || now < next_) return;
    next_ = now + std::chrono::milliseconds(200);
    shown_ = true;
    fmt::print(stderr, "\r{}: {} MB read", program_name(), bytes / 1'000'000);
  }
  void clear() const {
    if (shown_) fmt::print(stderr, "\r{:40}\r", "");
  }

 private:
  bool wanted_ = ::isatty(STDERR_FILENO) != 0 && ::isatty(STDOUT_FILENO) == 0;
  std::chrono::steady_clock::time_point next_ =
      std::chrono::steady_clock::now() + std::chrono::seconds(1);
  bool shown_ = false;
};

}  // namespace

Option file_argument(std::string& path) {
  return {"FILE", &path,
          "A recording, which may be compressed; a repository folder; or - for standard input", "",
          true};
}

void add_type_filters(std::vector<Option>& options, jfr::Filter& filter) {
  options.push_back({"--events", Option::Commas{&filter.events},
                     "Event types by full or simple name, with * and ?", "A,B"});
  options.push_back({"--categories", Option::Commas{&filter.categories},
                     "Categories by name or initials, with * and ?", "A,B"});
}

void add_filters(std::vector<Option>& options, jfr::Filter& filter) {
  add_type_filters(options, filter);
  options.push_back({"--threads", Option::Commas{&filter.threads},
                     "Threads by Java or OS name, with * and ?", "A,B"});
  options.push_back({"--from", &filter.from,
                     "Events that start at TIME or later: 2026-01-01T12:00:00Z, 30s from the "
                     "start, or -5m from the end",
                     "TIME"});
  options.push_back({"--to", &filter.to, "Events that start before TIME", "TIME"});
}

int with_recording(const std::string& path,
                   const std::function<jfr::Status(jfr::Recording&)>& job) {
  Progress progress;
  const jfr::ReadOptions options{.progress = [&](std::uint64_t bytes) { progress.show(bytes); }};
  const auto mapped = map_file(path);
  jfr::Result<jfr::Recording> recording = mapped
                                              ? jfr::Recording::from_memory(*mapped, path, options)
                                              : jfr::Recording::open(path, options);
  if (!recording) return finish(recording.error());
  const jfr::Status status = job(*recording);
  progress.clear();
  int exit_code = finish(status);
  for (const jfr::Error& problem : recording->problems())
    exit_code = std::max(exit_code, finish(problem));
  return exit_code;
}

}  // namespace cli

// Times libjfr beside its peers. Usage: bench FOLDER [--list | JOB...]
// A JOB may have * and ?. The exit code is 1 if a target is missed.
#include <fmt/format.h>
#include <fnmatch.h>

#include <algorithm>
#include <cstdio>
#include <stdexcept>
#include <thread>
#include <utility>

#include "bench/bench.hpp"

namespace bench {
namespace {

std::vector<Job> all_jobs() {
  std::vector<Job> all;
  for (const auto list : {reading_jobs, scaling_jobs, recording_jobs}) {
    for (Job& job : list()) all.push_back(std::move(job));
  }
  return all;
}

std::vector<Job> choose(std::vector<Job> jobs, const std::vector<std::string>& patterns) {
  const auto fits = [](const std::string& pattern, const Job& job) {
    return ::fnmatch(pattern.c_str(), job.name.c_str(), 0) == 0;
  };
  for (const std::string& pattern : patterns) {
    if (std::ranges::none_of(jobs, [&](const Job& job) { return fits(pattern, job); }))
      throw std::runtime_error("no job is named " + pattern + "; --list gives the names");
  }
  std::erase_if(jobs, [&](const Job& job) {
    return !patterns.empty() &&
           std::ranges::none_of(patterns, [&](const auto& pattern) { return fits(pattern, job); });
  });
  return jobs;
}

bool run_jobs(const std::string& folder, const std::vector<std::string>& arguments) {
  if (arguments == std::vector<std::string>{"--list"}) {
    for (const Job& job : all_jobs()) fmt::print("{}\n", job.name);
    return true;
  }
  const std::vector<Job> jobs = choose(all_jobs(), arguments);
  Workshop workshop(folder);
  std::vector<double> starts(21);
  for (double& seconds : starts) seconds = run(workshop.command("{jfrdump} --version")).seconds;
  fmt::print("{} cores. Starting jfrdump takes {:.4f} s.\n", std::thread::hardware_concurrency(),
             median(starts));
  bool met = true;
  std::string heading;
  for (const Job& job : jobs) {
    if (std::exchange(heading, job.heading) != job.heading) fmt::print("\n{}\n", heading);
    met &= job.run(workshop);
  }
  return met;
}

}  // namespace
}  // namespace bench

int main(int argc, char** argv) {
  static_cast<void>(std::setvbuf(stdout, nullptr, _IOLBF, 0));
  try {
    if (argc < 2) throw std::runtime_error("usage: bench FOLDER [--list | JOB...]");
    return bench::run_jobs(argv[1], {argv + 2, argv + argc}) ? 0 : 1;
  } catch (const std::exception& failure) {
    static_cast<void>(std::fprintf(stderr, "bench: %s\n", failure.what()));
    return 2;
  }
}

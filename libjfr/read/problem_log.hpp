// Collects what the passes over a recording could not read, and their notices.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <iterator>
#include <map>
#include <mutex>
#include <string>
#include <utility>
#include <vector>

#include <jfr/result.hpp>

namespace jfr::detail::read {

/// Keeps the problems in file order and without repeats, whichever thread or pass finds them.
/// Thread-safe.
class ProblemLog {
 public:
  static constexpr std::size_t kMaxProblems = 100;

  /// `position` is as in ChunkPlace, and decides the order.
  void add(std::uint64_t position, Error error) {
    const std::scoped_lock lock(mutex_);
    auto key = std::pair(position, error.message);
    problems_.emplace(std::move(key), std::move(error));
    if (problems_.size() > kMaxProblems) problems_.erase(std::prev(problems_.end()));
  }

  /// Adds something that the user should know, but that is no failure.
  void notice(std::string text) {
    const std::scoped_lock lock(mutex_);
    if (notices_.size() < kMaxProblems && std::ranges::find(notices_, text) == notices_.end())
      notices_.push_back(std::move(text));
  }
  std::vector<std::string> notices() const {
    const std::scoped_lock lock(mutex_);
    return notices_;
  }

  /// Forgets the problems, for a job that runs without end.
  void clear() {
    const std::scoped_lock lock(mutex_);
    problems_.clear();
  }

  std::vector<Error> list() const {
    const std::scoped_lock lock(mutex_);
    std::vector<Error> errors;
    errors.reserve(problems_.size());
    for (const auto& problem : problems_) errors.push_back(problem.second);
    return errors;
  }

 private:
  mutable std::mutex mutex_;
  std::map<std::pair<std::uint64_t, std::string>, Error> problems_;
  std::vector<std::string> notices_;
};

}  // namespace jfr::detail::read

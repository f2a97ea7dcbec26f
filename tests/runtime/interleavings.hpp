// Runs tasks in every order that their atomic operations can have, with sequential consistency.
#pragma once

#include <ucontext.h>

#include <atomic>
#include <cstdint>
#include <functional>
#include <string>
#include <unordered_set>
#include <vector>

namespace test {

class Explorer {
 public:
  struct Case {
    std::vector<std::function<void()>> tasks;
    std::function<void()> at_end;
  };

  /// `make` gives the case afresh for each run. It stops at the first failure.
  void explore(const std::function<Case()>& make);

  /// For the tasks. All that a task's next steps depend on must have gone through observe().
  void pause();
  void observe(std::uint64_t value);
  void check(bool holds, const char* what);
  /// The digest of all shared values, which they keep up to date.
  std::uint64_t memory = 0;
  std::uint64_t variables = 0;

  std::size_t states() const { return seen_.size(); }
  const std::string& failure() const { return failure_; }

  static Explorer* current;
  static std::uint64_t mix(std::uint64_t a, std::uint64_t b);

 private:
  struct Task {
    ucontext_t context = {};
    std::vector<char> stack = std::vector<char>(64 << 10);
    std::uint64_t history = 0;
    bool done = false;
  };

  void start(Case& run);
  void step(std::size_t task);
  /// Follows `path`, goes on from there, and leaves the turns that it did not take in `pending_`.
  void run_once(Case run, std::vector<std::size_t> path);

  std::vector<Task> tasks_;
  Case* case_ = nullptr;
  Task* running_ = nullptr;
  ucontext_t scheduler_ = {};
  std::vector<std::vector<std::size_t>> pending_;
  std::unordered_set<std::uint64_t> seen_;
  std::string failure_;
};

/// In place of std::atomic: each operation is one step.
template <class T>
class Stepped {
 public:
  Stepped(T value = {}) : id_(++Explorer::current->variables) { set(value); }

  T load(std::memory_order /*order*/ = {}) const {
    Explorer::current->pause();
    Explorer::current->observe(Explorer::mix(id_, value_));
    return value_;
  }
  void store(T value, std::memory_order /*order*/ = {}) {
    Explorer::current->pause();
    set(value);
  }
  T exchange(T value) {
    return update([&](T) { return value; });
  }
  T fetch_add(T value) {
    return update([&](T old) { return old + value; });
  }
  T fetch_sub(T value) {
    return update([&](T old) { return old - value; });
  }
  T fetch_or(T value) {
    return update([&](T old) { return old | value; });
  }

 private:
  template <class Change>
  T update(Change change) {
    const T old = load();
    set(change(old));
    return old;
  }
  void set(T value) {
    Explorer::current->memory ^= Explorer::mix(id_, value_) ^ Explorer::mix(id_, value);
    value_ = value;
  }

  std::uint64_t id_;
  T value_ = {};
};

}  // namespace test

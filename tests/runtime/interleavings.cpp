#include "runtime/interleavings.hpp"

#include <utility>

namespace test {

Explorer* Explorer::current = nullptr;

std::uint64_t Explorer::mix(std::uint64_t a, std::uint64_t b) {
  std::uint64_t x = (a + 1) * 0x9E3779B97F4A7C15 ^ (b + 1) * 0xD6E8FEB86659FD93;
  x = (x ^ x >> 32) * 0xD6E8FEB86659FD93;
  return x ^ x >> 29;
}

void Explorer::pause() {
  if (running_ == nullptr) return;
  observe(0);
  ::swapcontext(&running_->context, &scheduler_);
}

void Explorer::observe(std::uint64_t value) {
  if (running_ != nullptr) running_->history = mix(running_->history, value);
}

void Explorer::check(bool holds, const char* what) {
  if (!holds && failure_.empty()) failure_ = what;
}

void Explorer::step(std::size_t task) {
  running_ = &tasks_[task];
  ::swapcontext(&scheduler_, &running_->context);
  running_ = nullptr;
}

void Explorer::start(Case& run) {
  case_ = &run;
  tasks_.resize(run.tasks.size());
  for (std::size_t index = 0; index < tasks_.size(); ++index) {
    Task& task = tasks_[index];
    task.history = 0;
    task.done = false;
    static_cast<void>(::getcontext(&task.context));
    task.context.uc_stack = {
        .ss_sp = task.stack.data(), .ss_flags = 0, .ss_size = task.stack.size()};
    task.context.uc_link = &scheduler_;
    ::makecontext(
        &task.context,
        [] {
          current->case_
              ->tasks[static_cast<std::size_t>(current->running_ - current->tasks_.data())]();
          current->running_->done = true;
        },
        0);
    step(index);  // up to its first operation
  }
}

void Explorer::run_once(Case run, std::vector<std::size_t> path) {
  start(run);
  for (const std::size_t task : path) step(task);
  // From a state that was seen before, it only runs to the end.
  for (bool fresh = true;;) {
    std::uint64_t state = memory;
    std::vector<std::size_t> ready;
    for (std::size_t index = 0; index < tasks_.size(); ++index) {
      state = mix(state, tasks_[index].history);
      if (!tasks_[index].done) ready.push_back(index);
    }
    if (ready.empty()) return run.at_end();
    fresh = fresh && seen_.insert(state).second;
    for (std::size_t other = 1; fresh && other < ready.size(); ++other)
      pending_.emplace_back(path).push_back(ready[other]);
    path.push_back(ready[0]);
    step(ready[0]);
  }
}

void Explorer::explore(const std::function<Case()>& make) {
  current = this;
  pending_ = {{}};
  while (!pending_.empty() && failure_.empty()) {
    std::vector<std::size_t> path = std::move(pending_.back());
    pending_.pop_back();
    memory = variables = 0;
    run_once(make(), std::move(path));
  }
}

}  // namespace test

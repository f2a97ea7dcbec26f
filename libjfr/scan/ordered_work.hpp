// Runs tasks in parallel, and lets them publish their results in order.
#pragma once

#include <atomic>
#include <condition_variable>
#include <cstddef>
#include <exception>
#include <mutex>
#include <system_error>
#include <thread>
#include <vector>

namespace jfr::detail::scan {

/// Threads take numbered tasks and work on them at the same time, but each waits for its turn
/// before it touches shared state. A thread holds only one task, so memory is bounded without a
/// queue.
class OrderedWork {
 public:
  class Turn {
   public:
    /// Blocks until every earlier task has passed its turn. Returns false if the work was stopped.
    bool wait() const {
      // The previous task is often about to end, so yielding a few times is cheaper than sleeping.
      for (int tries = 0; tries < kYieldsBeforeSleep && work_->turn_ < number_; ++tries)
        std::this_thread::yield();
      std::unique_lock lock(work_->mutex_);
      work_->changed_.wait(lock, [&] { return work_->stopped_ || work_->turn_ >= number_; });
      return !work_->stopped_;
    }
    /// Gives the turn to the next task before this one has ended. Call it only after wait().
    void pass() const {
      const std::scoped_lock lock(work_->mutex_);
      if (work_->turn_ == number_) ++work_->turn_;
      work_->changed_.notify_all();
    }

   private:
    friend class OrderedWork;
    Turn(OrderedWork* work, std::size_t number) : work_(work), number_(number) {}
    OrderedWork* work_;
    std::size_t number_;
  };

  /// `next()` returns a task, or something false at the end; its calls never overlap. Each thread
  /// calls `make_worker()` once, and then calls the result as `worker(task, turn)` for each task. A
  /// worker returns false to stop all the work.
  template <class Next, class MakeWorker>
  static void run(unsigned threads, Next next, MakeWorker make_worker) {
    OrderedWork work;
    const auto serve = [&] {
      try {
        auto worker = make_worker();
        while (work.do_one(next, worker)) {
        }
      } catch (...) {
        work.stop(std::current_exception());
      }
    };
    std::vector<std::thread> helpers;
    helpers.reserve(threads);
    try {
      while (helpers.size() + 1 < threads) helpers.emplace_back(serve);
    } catch (const std::system_error&) {  // NOLINT(bugprone-empty-catch): fewer threads will do
    }
    serve();
    for (std::thread& helper : helpers) helper.join();
    if (work.failure_) std::rethrow_exception(work.failure_);
  }

 private:
  template <class Next, class Worker>
  bool do_one(Next& next, Worker& worker) {
    std::unique_lock taking(taking_);
    auto task = next();
    if (!task) return false;
    const Turn turn(this, taken_++);
    taking.unlock();

    if (!worker(*task, turn) || !turn.wait()) {
      stop(nullptr);
      return false;
    }
    turn.pass();
    return true;
  }

  void stop(const std::exception_ptr& failure) {
    const std::scoped_lock lock(mutex_);
    stopped_ = true;
    if (failure) failure_ = failure;
    changed_.notify_all();
  }

  static constexpr int kYieldsBeforeSleep = 200;

  std::mutex taking_;
  std::size_t taken_ = 0;
  std::mutex mutex_;
  std::condition_variable changed_;
  std::atomic<std::size_t> turn_ = 0;
  bool stopped_ = false;
  std::exception_ptr failure_;
};

}  // namespace jfr::detail::scan

// Work in parallel, with results in order.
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

/// Threads take numbered tasks and do them at once, but each waits for its turn before it touches
/// what they share. No thread is more than one task ahead, so memory is bounded without a queue.
class OrderedWork {
 public:
  class Turn {
   public:
    /// Returns when every earlier task has ended; false if the work was stopped instead.
    bool wait() const {
      // The task before is often about to end, and falling asleep costs more than that.
      for (int tries = 0; tries < kTriesAwake && work_->turn_ < number_; ++tries)
        std::this_thread::yield();
      std::unique_lock lock(work_->mutex_);
      work_->changed_.wait(lock, [&] { return work_->stopped_ || work_->turn_ >= number_; });
      return !work_->stopped_;
    }
    /// Lets the next task have its turn before this one has ended. Only after wait().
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

  /// `next()` gives a task, or something false at the end; calls never overlap.
  /// Each thread calls `make_worker()` once, and its result as `worker(task, turn)`, which
  /// returns false to stop everything.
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

  static constexpr int kTriesAwake = 200;

  std::mutex taking_;
  std::size_t taken_ = 0;
  std::mutex mutex_;
  std::condition_variable changed_;
  std::atomic<std::size_t> turn_ = 0;
  bool stopped_ = false;
  std::exception_ptr failure_;
};

}  // namespace jfr::detail::scan

// The walker thread, which does the part of a request that is not signal-safe.
#pragma once

#include <array>
#include <atomic>
#include <cstdint>
#include <functional>
#include <vector>

#include <jfr/walker.h>

#include "os/service_thread.hpp"
#include "recorder/config/options.hpp"
#include "recorder/threads/thread_list.hpp"
#include "sampling/sampler.hpp"

namespace jfr::detail::sampling {

/// Drains the request queues, has the walker name each stack's frames, and passes them to the
/// request's consumer. This thread also runs the wall-clock timer, so samples are never requested
/// faster than it can process them.
class WalkerThread {
 public:
  WalkerThread(threads::ThreadList& threads, threads::SharedState& shared, Sampler& sampler,
               const config::RecorderOptions& options)
      : threads_(threads),
        shared_(shared),
        sampler_(sampler),
        options_(options),
        thread_(shared.walker_wakeup) {}

  /// Call this before any queue is opened to that consumer.
  void set_consumer(std::uint32_t id, const jfr_consumer& consumer) {
    consumers_.at(id) = consumer;
  }

  /// Records the CPU time that the process has used since the last call, through the given handle.
  std::function<void(jfr_thread*, std::int64_t)> write_process_time;

  /// Starts the thread unless it is running. Consumers emit through `output`.
  Status start(jfr_thread& output);
  /// Drains the queues once more and ends the thread. The queues must be closed, with no request in
  /// progress.
  void stop();
  /// Says whether CPU time is sampled, and sets the nanoseconds between wall-clock samples, where 0
  /// turns them off. Thread-safe.
  void set_sampling(bool cpu, std::int64_t wall_period);

  Status run(const std::function<Status()>& task) { return thread_.run(task); }
  Status finish_round() { return thread_.finish_round(); }
  bool is_current() const { return thread_.is_current(); }

 private:
  void round() noexcept;
  std::int64_t timeout() noexcept;
  void drain(const threads::ThreadList::Visit& visit);
  std::size_t process(const threads::ThreadList::Visit& visit, std::uint8_t* entry);
  void sample_wall_clock();
  void audit_sampler();

  threads::ThreadList& threads_;
  threads::SharedState& shared_;
  Sampler& sampler_;
  const config::RecorderOptions& options_;
  std::array<jfr_consumer, threads::kMaxConsumers> consumers_ = {};
  std::atomic<bool> samples_cpu_ = false;
  std::atomic<std::int64_t> wall_period_ = 0;
  jfr_thread* output_ = nullptr;  // null unless it is running

  // Only the walker thread uses these.
  std::vector<threads::ThreadList::Visit> visits_;
  bool entered_ = false;
  int quiet_rounds_ = 0;
  std::int64_t next_wall_sample_ = 0;
  std::int64_t last_wall_period_ = 0;
  std::size_t wall_rounds_ = 0;
  std::int64_t next_audit_ = 0;

  os::ServiceThread thread_;
};

}  // namespace jfr::detail::sampling

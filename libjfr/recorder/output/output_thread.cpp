// The thread jfr-output, and the sink that hands its work to it.
#include "recorder/output/output_thread.hpp"

#include <pthread.h>

#include <atomic>
#include <csignal>
#include <ctime>
#include <optional>
#include <string>
#include <utility>

#include "base/exceptions.hpp"
#include "base/quantities.hpp"
#include "os/fast_clock.hpp"
#include "os/service_thread.hpp"
#include "os/timespec.hpp"

namespace jfr::detail::output {
namespace {

// Waits are counted in checks, so the time for which the whole process is frozen does not count.
constexpr std::int64_t kChecksPerSecond = 10;
constexpr std::int64_t kChecksUntilGivingUp = 3 * kChecksPerSecond;
constexpr std::int64_t kChecksUntilWarning = 10 * kChecksPerSecond;
constexpr std::int64_t kNanosBetweenWarnings = 60 * base::kNanosPerSecond;

enum class Job : std::uint8_t { none, write, abandon, publish, finish, quit };

// All that the output thread touches. The thread shares its ownership, since it may outlive the
// recorder.
struct OutputThreadState {
  Status perform(Job which) {
    if (which == Job::abandon) return direct.sink->abandon(), Status();
    if (which == Job::publish) return direct.publish();
    if (which == Job::finish) return direct.sink->finish();
    // While it writes, the thread is sampled like the flusher thread, for which it works.
    sigset_t own_mask;
    ::pthread_sigmask(SIG_SETMASK, &flusher_mask, &own_mask);
    Status written = base::without_exceptions(
        [&] { return direct.sink->write(header, records.bytes(), sealed); });
    ::pthread_sigmask(SIG_SETMASK, &own_mask, nullptr);
    return written;
  }

  void serve() {
    os::name_current_thread("jfr-output");
    for (Job next = job; next != Job::quit; next = job) {
      if (next == Job::none) {
        requested.wait(os::kForever);
        continue;
      }
      result = base::without_exceptions([&] { return perform(next); });
      if (job.compare_exchange_strong(next, Job::none)) finished.post();
    }
    direct = {.sink = nullptr, .publish = {}, .begin_closing = {}};  // closing a file may hang too
    job = Job::none;
    finished.post();
  }

  Destination direct;
  /// The caller sets it, and the thread clears it when it is done. A caller that gives up changes
  /// it to `quit`.
  std::atomic<Job> job = Job::none;
  std::atomic<bool> closing = false;
  os::Wakeup requested;
  os::Wakeup finished;

  format::ChunkHeader header;
  base::Buffer records;
  bool sealed = false;
  sigset_t flusher_mask = {};
  Status result;
};

class ThreadedSink final : public write::Sink {
 public:
  ThreadedSink(std::shared_ptr<OutputThreadState> shared, const config::RecorderOptions& options,
               std::int64_t most_seconds)
      : shared_(std::move(shared)),
        name_(options.repository.empty() ? options.filename : options.repository),
        say_(options.say),
        most_checks_(most_seconds * kChecksPerSecond) {}
  ThreadedSink(const ThreadedSink&) = delete;
  ThreadedSink& operator=(const ThreadedSink&) = delete;
  ThreadedSink(ThreadedSink&&) = delete;
  ThreadedSink& operator=(ThreadedSink&&) = delete;
  ~ThreadedSink() override {
    if (!started_) return;
    shared_->closing = true;
    if (run(Job::quit))
      ::pthread_join(thread_, nullptr);
    else
      ::pthread_detach(thread_);
  }

  Status start() {
    using Share = std::shared_ptr<OutputThreadState>;
    auto share = std::make_unique<Share>(shared_);
    const auto body = [](void* owned) -> void* {
      (*std::unique_ptr<Share>(static_cast<Share*>(owned)))->serve();
      return nullptr;
    };
    if (Status started = os::start_own_thread(thread_, body, share.get()); !started) return started;
    // NOLINTNEXTLINE(bugprone-unused-return-value): the new thread owns it
    static_cast<void>(share.release());
    started_ = true;
    return {};
  }

  Status publish() {
    Status status = outcome_of(Job::publish);
    published_ = static_cast<bool>(status);
    return status;
  }

  Status write(const format::ChunkHeader& header, base::Bytes records, bool sealed) override {
    if (gave_up_) return timeout_error();
    shared_->header = header;
    shared_->records.clear();
    shared_->records.append(records);
    shared_->sealed = sealed;
    ::pthread_sigmask(SIG_SETMASK, nullptr, &shared_->flusher_mask);
    Status written = outcome_of(Job::write);
    const bool was_failing = std::exchange(failing_, !written);
    if (failing_ && !was_failing && !gave_up_ && may_warn())
      say(written.error().message, "; events are lost until a write succeeds");
    return written;
  }

  void abandon() override { run(Job::abandon); }

  Status finish() override {
    Status finished = outcome_of(Job::finish);
    if (!finished && !gave_up_) say(finished.error().message, "");
    return finished;
  }

 private:
  static constexpr const char* kTimedOut =
      ": the output is stuck or too slow, so the end of the recording is lost";

  Error timeout_error() const { return {ErrorCode::io, name_ + kTimedOut}; }
  Status outcome_of(Job job) { return run(job) ? std::move(shared_->result) : timeout_error(); }

  // A failure before the output is published is the caller's to report.
  void say(const std::string& subject, const char* rest) const noexcept {
    if (published_) base::ignoring_exceptions([&] { say_(subject + rest); });
  }

  bool may_warn() {
    const std::int64_t now = os::monotonic_nanos();
    if (last_warning_ && now - *last_warning_ < kNanosBetweenWarnings) return false;
    last_warning_ = now;
    return true;
  }

  // A thread that compresses, or that feeds a slow reader, uses CPU time. One that is stuck does
  // not.
  bool thread_has_run() {
    clockid_t clock{};
    timespec used{};
    if (::pthread_getcpuclockid(thread_, &clock) != 0 || ::clock_gettime(clock, &used) != 0)
      return false;
    const std::int64_t nanos = os::nanos_of(used);
    return std::exchange(cpu_nanos_, nanos) != nanos;
  }

  // Returns false if it has given up waiting, now or earlier.
  bool run(Job job) {
    if (gave_up_) return false;
    shared_->job = job;
    shared_->requested.post();
    std::int64_t idle_checks = 0;
    std::int64_t idle_checks_in_closing = 0;
    while (!is_done_by_next_check()) {
      const bool closing = shared_->closing;
      idle_checks = thread_has_run() ? 0 : idle_checks + 1;
      idle_checks_in_closing = closing && idle_checks > 0 ? idle_checks_in_closing + 1 : 0;
      if (idle_checks == kChecksUntilWarning && !closing && may_warn())
        say(name_, ": the output has taken nothing for 10 s; events are lost until it does");
      const bool is_late = closing && ++checks_in_closing_ >= most_checks_ && most_checks_ != 0;
      if ((is_late || idle_checks_in_closing >= kChecksUntilGivingUp) &&
          shared_->job.compare_exchange_strong(job, Job::quit)) {
        gave_up_ = true;
        say(name_, kTimedOut);
        return false;
      }
    }
    return true;
  }

  bool is_done_by_next_check() {
    const std::int64_t end = os::monotonic_nanos() + base::kNanosPerSecond / kChecksPerSecond;
    while (shared_->job != Job::none) {
      const std::int64_t left = end - os::monotonic_nanos();
      if (left <= 0) return false;
      shared_->finished.wait(left);
    }
    return true;
  }

  const std::shared_ptr<OutputThreadState> shared_;
  const std::string name_;
  const config::Say say_;
  const std::int64_t most_checks_;
  pthread_t thread_ = {};
  std::int64_t cpu_nanos_ = 0;
  std::int64_t checks_in_closing_ = 0;
  std::optional<std::int64_t> last_warning_;
  bool started_ = false;
  bool published_ = false;
  bool failing_ = false;
  bool gave_up_ = false;
};

}  // namespace

Result<Destination> on_output_thread(Destination direct, const config::RecorderOptions& options,
                                     std::int64_t most_seconds) {
  const auto shared = std::make_shared<OutputThreadState>();
  auto sink = std::make_unique<ThreadedSink>(shared, options, most_seconds);
  Destination destination{.sink = nullptr,
                          .takes_flushes = direct.takes_flushes,
                          .publish = [to = sink.get()] { return to->publish(); },
                          .begin_closing = [shared] { shared->closing = true; }};
  shared->direct = std::move(direct);
  if (const Status started = sink->start(); !started) return started.error();
  destination.sink = std::move(sink);
  return destination;
}

}  // namespace jfr::detail::output

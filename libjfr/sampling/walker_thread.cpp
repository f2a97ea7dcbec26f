// One round of the walker thread: request the wall-clock samples that are due, then drain the
// queues.
#include "sampling/walker_thread.hpp"

#include <algorithm>
#include <utility>

#include "base/exceptions.hpp"
#include "sampling/request.hpp"
#include "sampling/walk.hpp"

namespace jfr::detail::sampling {
namespace {

// While requests keep coming the thread polls at this interval, so that they need not wake it.
constexpr std::int64_t kPollInterval = 10'000'000;
constexpr int kRoundsBeforeSleep = 5;
constexpr std::int64_t kAuditInterval = 1'000'000'000;

constexpr jfr_frame kUnsampledFrame{.class_name = "[libjfr]",
                                    .method = "[thread ended between samples]",
                                    .descriptor = nullptr,
                                    .class_loader = nullptr,
                                    .line = -1,
                                    .bytecode_index = 0,
                                    .modifiers = 0,
                                    .kind = JFR_FRAME_NATIVE};

}  // namespace

Status WalkerThread::start(jfr_thread& output) {
  if (output_ != nullptr) return {};
  const auto leave = [this] {
    if (std::exchange(entered_, false) && shared_.walker.leave != nullptr)
      shared_.walker.leave(shared_.walker.context);
  };
  output_ = &output;
  last_wall_period_ = 0;
  threads_.set_walking(true);
  Status started = thread_.start(
      "jfr-walker",
      {.round = [this] { round(); }, .timeout = [this] { return timeout(); }, .leave = leave});
  if (!started) output_ = nullptr;
  threads_.set_walking(output_ != nullptr);
  return started;
}

void WalkerThread::stop() {
  thread_.stop();
  output_ = nullptr;
  threads_.set_walking(false);
}

void WalkerThread::set_sampling(bool cpu, std::int64_t wall_period) {
  samples_cpu_ = cpu;
  wall_period_ = wall_period;
  shared_.walker_wakeup.post();
}

void WalkerThread::round() noexcept {
  if (!std::exchange(entered_, true) && shared_.walker.enter != nullptr)
    shared_.walker.enter(shared_.walker.context);
  shared_.walker_idle = false;
  // If there is no memory to list every thread, the others are visited in the next round.
  base::ignoring_exceptions([&] { sample_wall_clock(); });
  base::ignoring_exceptions([&] { audit_sampler(); });
  base::ignoring_exceptions([&] { threads_.with_requests(visits_); });
  quiet_rounds_ = visits_.empty() ? std::min(quiet_rounds_ + 1, kRoundsBeforeSleep) : 0;
  for (const threads::ThreadList::Visit& visit : visits_) drain(visit);
  visits_.clear();
}

std::int64_t WalkerThread::timeout() noexcept {
  std::int64_t nanos = kPollInterval;
  if (quiet_rounds_ == kRoundsBeforeSleep) {
    // Set the flag before the last check of the queues. A request that comes after the check then
    // sees the flag and wakes this thread.
    shared_.walker_idle = true;
    const Status looked =
        base::without_exceptions([&] { return threads_.with_requests(visits_), Status(); });
    // Without memory for the list, the thread goes on polling.
    if (looked) nanos = visits_.empty() ? os::kForever : 0;
    visits_.clear();
  }
  if (wall_period_ == 0 && !samples_cpu_) return nanos;
  const std::int64_t due =
      wall_period_ == 0 ? next_audit_ : std::min(next_audit_, next_wall_sample_);
  const std::int64_t until_due = std::max<std::int64_t>(0, due - os::monotonic_nanos());
  return nanos == os::kForever ? until_due : std::min(nanos, until_due);
}

void WalkerThread::audit_sampler() {
  if (const std::int64_t now = os::monotonic_nanos(); now >= next_audit_) {
    next_audit_ = now + kAuditInterval;
    sampler_.audit();
  }
  const CpuReport report = sampler_.take_report();
  if (report.process_nanos != 0) write_process_time(output_, report.process_nanos);
  const jfr_consumer& consumer = consumers_[threads::kCpuTimeConsumer];
  for (const CpuReport::Loss& loss : report.of_refused_threads) {
    const jfr_request request{output_->clock.now(), 0, &loss.thread->info(), output_};
    consumer.lost(consumer.context, &request, static_cast<std::uint64_t>(loss.samples));
  }
}

void WalkerThread::drain(const threads::ThreadList::Visit& visit) {
  jfr_thread& thread = *visit.thread;
  thread.queue.drain(kMaxQueueGrowth * first_queue_size(shared_.capture_capacity),
                     [&](std::uint8_t* entry) { return process(visit, entry); });
  for (std::uint32_t id = 0; id < threads::kMaxConsumers; ++id) {
    const std::uint64_t lost = thread.queue.take_lost(id);
    if (lost == 0 || consumers_[id].lost == nullptr) continue;
    const jfr_request request{thread.clock.now(), 0, &visit.identity->info(), output_};
    consumers_[id].lost(consumers_[id].context, &request, lost);
  }
  if (!visit.last) return;
  threads_.mark_walked(thread);
  shared_.flusher_wakeup.post();
}

std::size_t WalkerThread::process(const threads::ThreadList::Visit& visit, std::uint8_t* entry) {
  const QueuedRequest queued = *reinterpret_cast<QueuedRequest*>(entry);
  FullRequest request{{queued.time, queued.user_data, &visit.identity->info(), output_}};
  if (queued.kind == RequestKind::event) {
    request.record = {entry + sizeof queued, static_cast<std::size_t>(queued.amount)};
    request.keeps_thread = visit.thread->described;
  } else {
    request.period = queued.amount;
  }
  jfr_walk walk(consumers_[queued.consumer], request,
                queued.kind == RequestKind::unsampled_time ? 0 : options_.skip_frames,
                options_.stack_depth);
  jfr_capture capture{.frames = reinterpret_cast<jfr_raw_frame*>(entry + queued.frames_offset()),
                      .capacity = shared_.capture_capacity,
                      .count = queued.frames,
                      .flags = queued.flags,
                      .note = queued.note};
  if (queued.kind == RequestKind::unsampled_time) {
    walk.add(kUnsampledFrame, false);
    capture.flags = JFR_STACK_TRUNCATED;
  } else if (shared_.walker.resolve != nullptr) {
    shared_.walker.resolve(shared_.walker.context, visit.thread->walker_data, &capture, &walk);
  }
  // The wall-clock sampler visits every thread, so one that has no frames is skipped and not
  // reported as a failure.
  if (queued.kind != RequestKind::wall_sample || !walk.stack_is_empty()) walk.finish(capture.flags);
  return queued.entry_size();
}

void WalkerThread::sample_wall_clock() {
  const std::int64_t period = wall_period_;
  const std::int64_t now = os::monotonic_nanos();
  if (std::exchange(last_wall_period_, period) != period) next_wall_sample_ = now;
  if (period == 0 || now < next_wall_sample_) return;
  const std::int64_t missed = (now - next_wall_sample_) / period;
  next_wall_sample_ += (missed + 1) * period;

  threads_.open_to_requests(visits_);
  // Start at another thread each time, or a throttle would always favour the same threads.
  ++wall_rounds_;
  for (std::size_t i = 0; i < visits_.size(); ++i) {
    jfr_thread& thread = *visits_[(i + wall_rounds_) % visits_.size()].thread;
    count_skipped(thread, threads::kRequestConsumer, missed);
    sampler_.sample_now(thread);
  }
}

}  // namespace jfr::detail::sampling

// The consumers that turn stack-trace requests and CPU-time samples into events, and that give
// users' events their stacks.
#pragma once

#include <jfr/recorder.hpp>
#include <jfr/walker.h>

#include "base/buffer.hpp"
#include "recorder/journal.hpp"

namespace jfr::detail::recorder {

/// Writes jdk.StackTraceRequest, jdk.CPUTimeSample and their related events. It runs on the walker
/// thread and emits like any other producer.
class EventConsumers {
 public:
  /// The size of the walker thread's ring buffer, and the most that one encoded stack may take of
  /// it.
  static constexpr std::size_t kBufferSize = std::size_t{2} << 20;
  static constexpr std::size_t kMaxStackSize = std::size_t{960} << 10;

  Status declare_types(Journal& journal);
  /// From now on jdk.ExecutionSample has only a sample's Java frames, as IDEs expect.
  void keep_execution_samples_to_java() {
    java_stack_.room(kMaxStackSize +
                     Encoding<StackInfo>::kEndSize);  // so that no callback allocates
    separate_java_stack_ = true;
  }
  /// Whether any request or sample has arrived. Call it once the walker thread has stopped.
  bool has_had_stacks() const { return has_had_stacks_; }
  jfr_consumer for_requests();
  jfr_consumer for_cpu_time();
  jfr_consumer for_events();
  void write_process_time(jfr_thread* output, std::int64_t nanos) const;

 private:
  static EventConsumers& of(void* context) { return *static_cast<EventConsumers*>(context); }
  /// Returns a consumer whose `begin` and `frame` callbacks encode the frames into stack_.
  jfr_consumer collecting();
  Ref<jdk::StackTrace> finish_stack(base::Buffer& frames, std::uint32_t flags) const;
  void write_request(const jfr_request& request, Ref<jdk::StackTrace> stack, bool biased) const;
  void write_sample(const jfr_request& request, Ref<jdk::StackTrace> stack, bool biased) const;
  void write_execution_sample(const jfr_request& request, Ref<jdk::StackTrace> stack) const;

  base::Buffer stack_;       // the current stack, encoded as in <jfr/carry.hpp>
  base::Buffer java_stack_;  // the same without native frames, if those are kept apart
  bool separate_java_stack_ = false;
  bool has_had_stacks_ = false;
  bool overflowed_ = false;

  EventType<jdk::StackTraceRequest> request_;
  EventType<jdk::StackTraceRequestsLost> requests_lost_;
  EventType<jdk::CPUTimeSample> cpu_sample_;
  EventType<jdk::CPUTimeSamplesLost> cpu_samples_lost_;
  EventType<jdk::ExecutionSample> execution_sample_;
  EventType<jdk::ProcessCpuTime> process_time_;
};

}  // namespace jfr::detail::recorder

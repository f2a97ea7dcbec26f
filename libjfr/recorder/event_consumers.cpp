// Writes the built-in events for requests, CPU-time samples and their losses.
#include "recorder/event_consumers.hpp"

#include <algorithm>
#include <limits>

#include "sampling/walk.hpp"

namespace jfr::detail::recorder {
namespace {

// GCC 12 makes a loop over single bytes of std::ranges::copy.
std::uint8_t* put_bytes(std::uint8_t* out, base::Bytes bytes) noexcept {
  return std::copy_n(bytes.data(), bytes.size(), out);
}

// Copies a stack that is already encoded in a Buffer into its event.
constexpr wire::Carrier kEncodedAlready = {
    [](const void* buffer) noexcept { return static_cast<const base::Buffer*>(buffer)->size(); },
    [](std::uint8_t* out, const void* buffer) noexcept {
      return put_bytes(out, static_cast<const base::Buffer*>(buffer)->bytes());
    }};

// The count in a lost event is an int, so a larger count is split over several events.
template <class Write>
void in_portions(std::uint64_t count, Write write) {
  while (count > 0) {
    const auto portion = std::min<std::uint64_t>(count, std::numeric_limits<std::int32_t>::max());
    write(static_cast<std::int32_t>(portion));
    count -= portion;
  }
}

// A native method of a Java class has the native kind too, and says so in its modifiers.
bool is_java(const jfr_frame& frame) {
  constexpr std::int32_t kNativeModifier = 0x100;
  return frame.kind != JFR_FRAME_NATIVE || (frame.modifiers & kNativeModifier) != 0;
}

bool is_biased(std::uint32_t flags) { return (flags & JFR_STACK_BIASED) != 0; }

const sampling::FullRequest& in_full(const jfr_request& request) {
  return static_cast<const sampling::FullRequest&>(request);
}

// Passes an emitted event on to the flusher, with the thread and the stack that it stands for.
void write_named_event(const jfr_request& request, Ref<jdk::StackTrace> stack) {
  const base::Bytes record = in_full(request).record;
  const ThreadInfo thread = threads::to_cpp(*request.thread);
  const std::size_t size = wire::max_size(carry(thread)) + wire::max_size(stack) + record.size();
  jfr_status refusal = JFR_OK;
  if (std::uint8_t* out =
          wire::begin_event_blocking(request.output, threads::kNamedEventType, 0, size, refusal)) {
    out = wire::put(wire::put(out, carry(thread)), stack);
    wire::commit_event(request.output, put_bytes(out, record));
  }
}

}  // namespace

Status EventConsumers::declare_types(Journal& journal) {
  stack_.room(kMaxStackSize + Encoding<StackInfo>::kEndSize);  // so that no callback allocates
  Status status;
  const auto declare = [&]<class Event>(EventType<Event>& type) {
    if (status) status = config::assign(journal.event_type(Encoding<Event>::kType), type.id);
  };
  declare(request_);
  declare(requests_lost_);
  if (status) status = journal.declare_cpu_sample();
  declare(cpu_sample_);
  declare(cpu_samples_lost_);
  declare(execution_sample_);
  declare(process_time_);
  return status;
}

jfr_consumer EventConsumers::collecting() {
  jfr_consumer consumer{};
  consumer.context = this;
  consumer.begin = [](void* self, const jfr_request*) {
    of(self).stack_.clear();
    of(self).java_stack_.clear();
    of(self).overflowed_ = false;
    of(self).has_had_stacks_ = true;
  };
  consumer.frame = [](void* context, const jfr_frame* named) {
    EventConsumers& self = of(context);
    const FrameInfo frame = threads::to_cpp(*named);
    self.overflowed_ |= self.stack_.size() + wire::max_size(frame) > kMaxStackSize;
    if (self.overflowed_) return;
    const std::size_t start = self.stack_.size();
    self.stack_.encode(frame);
    if (self.separate_java_stack_ && is_java(*named))
      self.java_stack_.append(self.stack_.bytes().subspan(start));
  };
  return consumer;
}

Ref<jdk::StackTrace> EventConsumers::finish_stack(base::Buffer& frames, std::uint32_t flags) const {
  frames.commit(Encoding<StackInfo>::put_end(frames.room(Encoding<StackInfo>::kEndSize),
                                             overflowed_ || (flags & JFR_STACK_TRUNCATED) != 0));
  return {wire::kCarriedStack, &frames, &kEncodedAlready};
}

void EventConsumers::write_request(const jfr_request& request, Ref<jdk::StackTrace> stack,
                                   bool biased) const {
  emit_blocking(request.output, request_,
                {.start_time = request.time,
                 .stack_trace = stack,
                 .event_thread = carry(threads::to_cpp(*request.thread)),
                 .user_data = request.user_data,
                 .failed = stack.key == 0,
                 .biased = biased});
}

void EventConsumers::write_sample(const jfr_request& request, Ref<jdk::StackTrace> stack,
                                  bool biased) const {
  const ThreadInfo thread = threads::to_cpp(*request.thread);
  const jdk::CPUTimeSample sample{
      .stack_trace = stack,
      .event_thread = carry(thread),
      .failed = stack.key == 0,
      .sampling_period = static_cast<std::uint64_t>(in_full(request).period),
      .biased = biased};
  // The struct lacks userData, which is the last field.
  const std::size_t size = wire::max_size(sample) + wire::max_size(request.user_data);
  jfr_status refusal = JFR_OK;
  if (std::uint8_t* const out =
          wire::begin_event_blocking(request.output, cpu_sample_.id, request.time, size, refusal))
    wire::commit_event(request.output, wire::put(wire::put(out, sample), request.user_data));
}

void EventConsumers::write_execution_sample(const jfr_request& request,
                                            Ref<jdk::StackTrace> stack) const {
  emit_blocking(request.output, execution_sample_,
                {.start_time = request.time,
                 .sampled_thread = carry(threads::to_cpp(*request.thread)),
                 .stack_trace = stack,
                 .state = carry(jdk::ThreadState{"STATE_RUNNABLE"})});
}

void EventConsumers::write_process_time(jfr_thread* output, std::int64_t nanos) const {
  emit_blocking(output, process_time_, {.cpu_time = nanos});
}

jfr_consumer EventConsumers::for_requests() {
  jfr_consumer consumer = collecting();
  consumer.end = [](void* self, const jfr_request* request, std::uint32_t flags) {
    of(self).write_request(*request, of(self).finish_stack(of(self).stack_, flags),
                           is_biased(flags));
  };
  consumer.failure = [](void* self, const jfr_request* request) {
    of(self).has_had_stacks_ = true;
    of(self).write_request(*request, {}, false);
  };
  consumer.lost = [](void* self, const jfr_request* request, std::uint64_t count) {
    in_portions(count, [&](std::int32_t portion) {
      emit_blocking(
          request->output, of(self).requests_lost_,
          {.event_thread = carry(threads::to_cpp(*request->thread)), .lost_requests = portion});
    });
  };
  return consumer;
}

jfr_consumer EventConsumers::for_cpu_time() {
  jfr_consumer consumer = collecting();
  consumer.end = [](void* context, const jfr_request* request, std::uint32_t flags) {
    EventConsumers& self = of(context);
    const Ref<jdk::StackTrace> stack = self.finish_stack(self.stack_, flags);
    self.write_sample(*request, stack, is_biased(flags));
    if (!self.separate_java_stack_)
      self.write_execution_sample(*request, stack);
    else if (!self.java_stack_.empty())
      self.write_execution_sample(*request, self.finish_stack(self.java_stack_, flags));
  };
  consumer.failure = [](void* self, const jfr_request* request) {
    of(self).has_had_stacks_ = true;
    of(self).write_sample(*request, {}, false);
  };
  consumer.lost = [](void* self, const jfr_request* request, std::uint64_t count) {
    in_portions(count, [&](std::int32_t portion) {
      emit_blocking(
          request->output, of(self).cpu_samples_lost_,
          {.lost_samples = portion, .event_thread = carry(threads::to_cpp(*request->thread))});
    });
  };
  return consumer;
}

jfr_consumer EventConsumers::for_events() {
  jfr_consumer consumer = collecting();
  consumer.end = [](void* self, const jfr_request* request, std::uint32_t flags) {
    // An event has no field that could say that its stack is from a later point, so it gets none.
    write_named_event(*request, is_biased(flags) ? Ref<jdk::StackTrace>()
                                                 : of(self).finish_stack(of(self).stack_, flags));
  };
  consumer.failure = [](void*, const jfr_request* request) { write_named_event(*request, {}); };
  return consumer;
}

}  // namespace jfr::detail::recorder

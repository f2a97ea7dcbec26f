// Starts, reconfigures and stops a recorder.
#include "recorder/recorder_state.hpp"

#include <array>
#include <string>
#include <utility>

#include "base/exceptions.hpp"
#include "os/process.hpp"

namespace jfr::detail::recorder {
namespace {

constexpr std::uint32_t bit_of(std::uint32_t consumer) { return 1U << consumer; }

// Which frames are hidden is known only after the capture, so a capture needs room for more frames
// than are shown.
constexpr std::uint32_t kRoomForHiddenFrames = 128;

}  // namespace

RecorderState::RecorderState(config::RecorderOptions options)
    : options_(std::move(options)),
      process_(os::process_identity()),
      clock_(options_.clock ? *options_.clock : os::FastClock::start()),
      flusher_(threads_, shared_),
      sampler_(threads_, shared_, options_),
      walker_thread_(threads_, shared_, sampler_, options_) {
  shared_.capture_capacity =
      2 * (options_.stack_depth + options_.skip_frames) + kRoomForHiddenFrames;
  walker_thread_.set_consumer(threads::kRequestConsumer, event_consumers_.for_requests());
  walker_thread_.set_consumer(threads::kCpuTimeConsumer, event_consumers_.for_cpu_time());
  walker_thread_.set_consumer(threads::kEventConsumer, event_consumers_.for_events());
  walker_thread_.write_process_time = [this](jfr_thread* output, std::int64_t nanos) {
    event_consumers_.write_process_time(output, nanos);
  };
}

Result<std::shared_ptr<RecorderState>> RecorderState::start(config::RecorderOptions options,
                                                            Writer::ChunkCallback callback) {
  os::handle_mutex();  // stop() needs it, and must not have to allocate it
  auto state = std::make_shared<RecorderState>(std::move(options));
  const Status started =
      base::without_exceptions([&] { return state->start_parts(std::move(callback)); });
  if (started) return state;
  static_cast<void>(state->stop());
  return started.error();
}

Status RecorderState::start_parts(Writer::ChunkCallback callback) {
  Result<output::Destination> destination = output::open_destination(options_, std::move(callback));
  if (!destination) return destination.error();
  begin_closing_ = destination->begin_closing;
  auto journal = std::make_unique<Journal>(*std::move(destination), options_, clock_, shared_);
  Status status = event_consumers_.declare_types(*journal);
  if (status) status = flusher_.start(std::move(journal));
  const std::lock_guard lock(control_);
  return status ? apply(options_.settings) : status;
}

Status RecorderState::publish() {
  const std::lock_guard lock(control_);
  Status status = flusher_.run(&Journal::publish);
  published_ = static_cast<bool>(status);
  return status;
}

Status RecorderState::in_parent() const {
  if (os::process_identity() == process_) return {};
  return Error{ErrorCode::invalid_argument, "a forked child cannot use its parent's recorder"};
}

Status RecorderState::may_control() const {
  if (Status parent = in_parent(); !parent) return parent;
  if (!flusher_.is_current() && !walker_thread_.is_current()) return {};
  return Error{ErrorCode::invalid_argument, "a callback cannot make this call"};
}

// The walker thread and the sampler start before an event is enabled. The walker thread stops after
// the last one is disabled.
Status RecorderState::apply(const config::Settings& settings) {
  const bool requests = !held_ && settings.enabled(config::kRequestEvent);
  const std::int64_t cpu_period =
      !held_ && settings.enabled(config::kCpuTimeEvent) ? settings.cpu_period() : 0;
  const std::int64_t wall_period = requests ? settings.wall_period : 0;
  std::uint32_t consumers = (requests ? bit_of(threads::kRequestConsumer) : 0) |
                            (cpu_period != 0 ? bit_of(threads::kCpuTimeConsumer) : 0) |
                            (bit_of(next_consumer_) - bit_of(threads::kFirstOwnConsumer));
  // A consumer's callback may declare a type whose events take the queues, but it cannot open them.
  // So the queues are open to events whenever they are open to any consumer.
  if (consumers != 0 || events_need_walker()) consumers |= bit_of(threads::kEventConsumer);

  Status status = consumers != 0 ? start_walker_thread() : Status();
  if (status) {
    const std::lock_guard lock(membership_);
    status = sampler_.configure(cpu_period, wall_period != 0);
  }
  if (!status) return status;
  if (samples_own_threads_) {
    const auto accept = [signal = cpu_signal()] {
      return os::accept_only_signal(signal), Status();
    };
    static_cast<void>(walker_thread_.run(accept));  // it may not be running
    static_cast<void>(flusher_.run([&](Journal&) { return accept(); }));
  }
  walker_thread_.set_sampling(cpu_period != 0, wall_period);
  close_other_consumers(open_consumers_ & consumers);

  status = flusher_.run([&](Journal& journal) { return journal.apply(settings), Status(); });
  if (!status) return status;
  shared_.throttle.set(settings.request_rate());
  threads_.open_to(open_consumers_ = consumers);
  if (consumers == 0) walker_thread_.stop();
  if (&settings != &settings_) settings_ = settings;
  return {};
}

// Closes the queues to all but these consumers. It then waits for the walker thread, so that
// requests already accepted are written while their event types are still enabled.
void RecorderState::close_other_consumers(std::uint32_t consumers) noexcept {
  if (consumers == open_consumers_) return;
  threads_.open_to(open_consumers_ = consumers);
  static_cast<void>(base::without_exceptions([&] { return walker_thread_.finish_round(); }));
}

Status RecorderState::apply_or_undo(const config::Settings& settings) {
  Status applied = base::without_exceptions([&] { return apply(settings); });
  if (!applied) static_cast<void>(apply(settings_));
  return applied;
}

bool RecorderState::events_need_walker() const {
  return has_types_for_walker_ && shared_.walker.capture != nullptr;
}

Status RecorderState::start_walker_thread() {
  if (walker_output_ == nullptr) {
    jfr_thread_info info{};
    info.os_name = "jfr-walker";
    const std::shared_ptr<jfr_thread> output = make_thread(info, EventConsumers::kBufferSize);
    output->leaving = true;
    threads_.add(output);
    walker_output_ = output.get();
  }
  return walker_thread_.start(*walker_output_);
}

Status RecorderState::configure(std::string_view options) {
  if (Status allowed = may_control(); !allowed) return allowed;
  const Result<std::vector<config::Option>> split = config::split_options(options);
  if (!split) return split.error();
  const std::lock_guard lock(control_);
  if (outcome_) return has_ended();
  config::Settings settings = settings_;
  const Status changed = config::change_settings(settings, *split);
  return changed ? apply_or_undo(settings) : changed;
}

Status RecorderState::hold_back(bool held) {
  const std::lock_guard lock(control_);
  if (outcome_) return has_ended();
  held_ = held;
  return base::without_exceptions([&] { return apply(settings_); });
}

Status RecorderState::set_walker(const jfr_walker& walker, std::function<bool(void*)> may_interrupt,
                                 threads::VirtualThreadHooks virtual_threads) {
  if (Status allowed = may_control(); !allowed) return allowed;
  if (walker.capture == nullptr || walker.resolve == nullptr)
    return Error{ErrorCode::invalid_argument, "a walker needs capture and resolve"};
  const std::lock_guard control(control_);
  if (outcome_) return has_ended();
  const std::lock_guard membership(membership_);
  if (ever_attached_ || shared_.walker.capture != nullptr)
    return Error{ErrorCode::invalid_argument,
                 "a walker is set once, before any thread is attached"};
  // No thread is attached, so the walker thread cannot be in a callback that waits for our locks.
  walker_thread_.stop();
  shared_.walker = walker;
  shared_.virtual_threads = virtual_threads;
  sampler_.may_interrupt = std::move(may_interrupt);
  if (events_need_walker()) threads_.open_to(open_consumers_ |= bit_of(threads::kEventConsumer));
  Status started = base::without_exceptions(
      [&] { return open_consumers_ != 0 ? start_walker_thread() : Status(); });
  if (started) return started;
  shared_.walker = {};
  shared_.virtual_threads = {};
  threads_.open_to(open_consumers_ = 0);
  return started;
}

Status RecorderState::with_walker(const std::function<Status(const jfr_walker&)>& task) {
  if (Status allowed = may_control(); !allowed) return allowed;
  const std::lock_guard lock(control_);
  return outcome_ ? has_ended() : task(shared_.walker);
}

Status RecorderState::add_consumer(const jfr_consumer& consumer, std::uint32_t& id) {
  if (Status allowed = may_control(); !allowed) return allowed;
  const std::lock_guard lock(control_);
  if (outcome_) return has_ended();
  if (next_consumer_ == threads::kEventConsumer)
    return Error{ErrorCode::limit, "a recorder takes up to six more consumers"};
  if (Status started = start_walker_thread(); !started) return started;
  id = next_consumer_++;
  walker_thread_.set_consumer(id, consumer);
  threads_.open_to(open_consumers_ |= bit_of(id) | bit_of(threads::kEventConsumer));
  return {};
}

Status RecorderState::with_journal(const std::function<Status(Journal&)>& task) {
  const Status parent = in_parent();
  return parent ? flusher_.run(task) : parent;
}

Result<jfr_type> RecorderState::event_type(const std::function<Result<jfr_type>(Journal&)>& find) {
  jfr_type type = 0;
  const Status found = with_journal([&](Journal& journal) {
    Status status = config::assign(find(journal), type);
    // On a JVM, any event through a Java thread's own handle takes the queue.
    if (status && (shared_.rules[threads::id_of(type)].load()->has_stack ||
                   shared_.virtual_threads.is_mounted != nullptr))
      has_types_for_walker_ = true;
    return status;
  });
  if (!found) return found.error();
  if (!has_types_for_walker_ || !may_control()) return type;
  const std::lock_guard lock(control_);
  if (outcome_ || !events_need_walker() || open_consumers_ != 0) return type;
  if (const Status started = start_walker_thread(); !started) return started.error();
  threads_.open_to(open_consumers_ = bit_of(threads::kEventConsumer));
  return type;
}

Status RecorderState::flush() {
  // The walker thread may itself be waiting for the flusher, or be the caller, or not be running.
  if (in_parent() && !flusher_.is_current()) static_cast<void>(walker_thread_.finish_round());
  return with_journal(&Journal::flush);
}

bool RecorderState::wait_for_room(bool in_queue) noexcept {
  return static_cast<bool>(base::without_exceptions([&] {
    // The walker thread may itself be waiting for the flusher.
    return in_queue && !flusher_.is_current() ? walker_thread_.finish_round()
                                              : flusher_.finish_round();
  }));
}

// The message leaves out throttled requests, since the user set the throttle. It also leaves out
// skipped samples, since a few are normal on a busy machine.
void RecorderState::say_losses() const {
  static constexpr auto kCauses = std::to_array<std::pair<jfr_loss, const char*>>({
      {JFR_LOSS_WRITE_FAILED, " events that could not be written"},
      {JFR_LOSS_BUFFER_FULL, " events that found their thread's buffer full"},
      {JFR_LOSS_TOO_LARGE, " events that were too large"},
      {JFR_LOSS_QUEUE_FULL, " stacks that came faster than they could be named"},
      {JFR_LOSS_THREAD_REFUSED, " threads that could not be attached"},
  });
  std::string list;
  for (const auto& [cause, text] : kCauses) {
    if (const std::uint64_t count = shared_.lost[cause].load())
      list.append(list.empty() ? "" : ", ").append(std::to_string(count)).append(text);
  }
  if (!list.empty()) options_.say("the recording lost " + list);
}

Status RecorderState::stop(Status cause) noexcept {
  if (Status allowed = base::without_exceptions([&] { return may_control(); }); !allowed)
    return allowed;
  // This comes before the lock, whose holder may be waiting for an output that is stuck.
  if (begin_closing_) begin_closing_();
  const std::lock_guard control(control_);
  if (!outcome_) {
    {
      const std::lock_guard membership(membership_);
      stopping_ = true;
      sampler_.stop();
    }
    threads_.open_to(0);
    walker_thread_.stop();
    threads_.close_to_emits();
    outcome_ = base::without_exceptions(
        [&] { return published_ ? flusher_.run(&Journal::close) : Status(); });
    if (!cause) outcome_ = std::move(cause);
    flusher_.stop();
    base::ignoring_exceptions([&] { say_losses(); });
    free_threads();
    if (shared_.walker.destroy != nullptr) shared_.walker.destroy(shared_.walker.context);
  }
  return base::without_exceptions([&] { return *outcome_; });
}

}  // namespace jfr::detail::recorder

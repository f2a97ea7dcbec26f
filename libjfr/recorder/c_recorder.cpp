// The thread-safe and lifecycle calls of <jfr/recorder.h> and <jfr/walker.h>.
#include "recorder/c_recorder.hpp"

#include <string>
#include <utility>

#include "recorder/failure.hpp"

namespace jfr::detail::recorder {

Status open_recorder(std::string_view text, Writer::ChunkCallback callback, jfr_recorder*& recorder,
                     config::RecorderOptions defaults) {
  const Result<std::vector<config::Option>> split = config::split_options(text);
  if (!split) return split.error();
  Result<config::RecorderOptions> options =
      config::parse_recorder_options(*split, {}, std::move(defaults));
  if (!options) return options.error();
  auto handle = std::make_unique<jfr_recorder>();
  Status status =
      config::assign(RecorderState::start(*std::move(options), std::move(callback)), handle->state);
  if (!status) return status;
  status = base::without_exceptions([&] { return handle->state->publish(); });
  if (status)
    recorder = handle.release();
  else
    static_cast<void>(handle->state->stop());
  return status;
}

namespace {

template <class Work>
jfr_status on_recorder_of(jfr_thread* thread, Work work) noexcept {
  if (thread == nullptr) return fail(JFR_INVALID_THREAD, "the thread's handle is null");
  const std::shared_ptr<RecorderState> state = RecorderState::of(*thread);
  if (!state)
    return fail(JFR_NOT_AVAILABLE, "the recording has ended, or belongs to the parent process");
  return for_c([&] { return work(state->threads()), Status(); });
}

}  // namespace
}  // namespace jfr::detail::recorder

using jfr::Status;
using namespace jfr::detail::recorder;

jfr_status jfr_recorder_open(const char* options, jfr_recorder** recorder) {
  return for_c([&]() -> Status {
    if (recorder != nullptr) *recorder = nullptr;
    if (options == nullptr || recorder == nullptr) return null_argument();
    return open_recorder(options, {}, *recorder);
  });
}

jfr_status jfr_recorder_open_callback(const char* options, jfr_chunk_callback callback,
                                      void* context, jfr_recorder** recorder) {
  return for_c([&]() -> Status {
    if (recorder != nullptr) *recorder = nullptr;
    if (callback == nullptr || recorder == nullptr) return null_argument();
    const auto deliver = [=](jfr::detail::base::Bytes chunk) -> Status {
      const int result = callback(context, chunk.data(), chunk.size());
      if (result == 0) return {};
      return jfr::Error{jfr::ErrorCode::io,
                        "the chunk callback returned " + std::to_string(result)};
    };
    return open_recorder(options == nullptr ? "" : options, deliver, *recorder);
  });
}

jfr_status jfr_recorder_open_with_clock(const char* options, const jfr_clock* clock,
                                        jfr_recorder** recorder) {
  return for_c([&]() -> Status {
    if (recorder != nullptr) *recorder = nullptr;
    if (options == nullptr || clock == nullptr || recorder == nullptr) return null_argument();
    if (clock->size < sizeof(jfr_clock) || clock->now == nullptr) {
      return jfr::Error{jfr::ErrorCode::invalid_argument,
                        "a jfr_clock needs its size and its function"};
    }
    jfr::detail::config::RecorderOptions defaults;
    defaults.clock =
        jfr::detail::os::FastClock::given(clock->now, clock->context, clock->origin_nanos);
    return open_recorder(options, {}, *recorder, std::move(defaults));
  });
}

jfr_status jfr_recorder_configure(jfr_recorder* recorder, const char* options) {
  return for_c([&] {
    return recorder == nullptr || options == nullptr ? null_argument()
                                                     : recorder->state->configure(options);
  });
}

jfr_status jfr_recorder_flush(jfr_recorder* recorder) {
  return for_c([&] { return recorder == nullptr ? null_argument() : recorder->state->flush(); });
}

jfr_status jfr_recorder_stop(jfr_recorder* recorder) {
  return for_c([&] { return recorder == nullptr ? null_argument() : recorder->state->stop(); });
}

jfr_status jfr_recorder_close(jfr_recorder* recorder) {
  if (recorder == nullptr) return JFR_OK;
  return for_c([&] {
    // Freeing it would close descriptors that a child has reused, or end the calling thread.
    if (Status allowed = recorder->state->may_control(); !allowed) return allowed;
    return std::unique_ptr<jfr_recorder>(recorder)->state->stop();
  });
}

std::uint64_t jfr_recorder_lost(const jfr_recorder* recorder, jfr_loss cause) {
  if (recorder == nullptr || static_cast<std::size_t>(cause) >= jfr::detail::threads::kLossCauses)
    return 0;
  return recorder->state->shared().lost[cause].load();
}

jfr_status jfr_recorder_set_walker(jfr_recorder* recorder, const jfr_walker* walker) {
  return for_c([&] {
    return recorder == nullptr || walker == nullptr ? null_argument()
                                                    : recorder->state->set_walker(*walker);
  });
}

jfr_status jfr_recorder_add_consumer(jfr_recorder* recorder, const jfr_consumer* consumer,
                                     std::uint32_t* id) {
  return for_c([&] {
    return recorder == nullptr || consumer == nullptr || id == nullptr
               ? null_argument()
               : recorder->state->add_consumer(*consumer, *id);
  });
}

jfr_thread* jfr_thread_attach(jfr_recorder* recorder) {
  jfr_thread* thread = nullptr;
  for_c([&] {
    return recorder == nullptr ? null_argument()
                               : jfr::detail::config::assign(recorder->state->attach(), thread);
  });
  return thread;
}

jfr_status jfr_thread_describe(jfr_thread* thread, const jfr_thread_info* info) {
  if (info == nullptr) return for_c([] { return Status(null_argument()); });
  return on_recorder_of(thread, [&](auto& threads) {
    threads.describe(*thread, *info);
    thread->described = true;
  });
}

jfr_status jfr_thread_exclude(jfr_thread* thread, bool excluded) {
  return on_recorder_of(thread, [&](auto& threads) { threads.exclude(*thread, excluded); });
}

void jfr_thread_detach(jfr_thread* thread) {
  if (thread != nullptr) RecorderState::detach(thread);
}

#include "jvm/timetable.hpp"

#include <functional>
#include <utility>

#include "base/exceptions.hpp"

namespace jfr::detail::jvm {

Result<std::shared_ptr<Timetable>> Timetable::start(
    std::shared_ptr<recorder::RecorderState> recorder, std::int64_t delay, std::int64_t duration) {
  using Body = std::function<void()>;
  auto timetable = std::make_shared<Timetable>();
  auto body = std::make_unique<Body>(
      [=, recorder = std::move(recorder)] { timetable->run(*recorder, delay, duration); });
  const auto enter = [](void* owned) -> void* {
    (*std::unique_ptr<Body>(static_cast<Body*>(owned)))();
    return nullptr;
  };
  pthread_t thread{};
  if (const Status started = os::start_own_thread(thread, enter, body.get()); !started)
    return started.error();
  // The new thread owns the body now, and frees it.
  static_cast<void>(body.release());  // NOLINT(bugprone-unused-return-value)
  ::pthread_detach(thread);
  return timetable;
}

void Timetable::begin() noexcept {
  begun_ = true;
  wakeup_.post();
}

void Timetable::cancel() noexcept {
  cancelled_ = true;
  wakeup_.post();
}

bool Timetable::sleep(std::int64_t nanos) {
  const std::int64_t end = os::monotonic_nanos() + nanos;
  for (; nanos > 0 && !cancelled_; nanos = end - os::monotonic_nanos()) wakeup_.wait(nanos);
  return !cancelled_;
}

void Timetable::run(recorder::RecorderState& recorder, std::int64_t delay, std::int64_t duration) {
  os::name_current_thread("jfr-timetable");
  while (!begun_ && !cancelled_) wakeup_.wait(os::kForever);
  if (!sleep(delay)) return;
  // Whoever closes the recorder gets the cause of a failure.
  Status going = base::without_exceptions([&] { return recorder.hold_back(false); });
  if (!going && !cancelled_) recorder.options().say(going.error().message);
  if (!going || (duration != 0 && sleep(duration)))
    static_cast<void>(recorder.stop(std::move(going)));
}

}  // namespace jfr::detail::jvm

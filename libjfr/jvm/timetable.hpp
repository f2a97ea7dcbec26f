#pragma once

#include <atomic>
#include <cstdint>
#include <memory>

#include "os/wakeup.hpp"
#include "recorder/recorder_state.hpp"

namespace jfr::detail::jvm {

/// Lets a recording that is held back go after its delay, and stops it after its duration. Nobody
/// joins its thread, since that may be the one to stop the recording.
class Timetable {
 public:
  /// The clock runs from begin().
  static Result<std::shared_ptr<Timetable>> start(std::shared_ptr<recorder::RecorderState> recorder,
                                                  std::int64_t delay, std::int64_t duration);
  void begin() noexcept;
  void cancel() noexcept;

 private:
  void run(recorder::RecorderState& recorder, std::int64_t delay, std::int64_t duration);
  /// False if it is cancelled.
  bool sleep(std::int64_t nanos);

  os::Wakeup wakeup_;
  std::atomic<bool> begun_ = false;
  std::atomic<bool> cancelled_ = false;
};

}  // namespace jfr::detail::jvm

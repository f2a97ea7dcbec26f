// Finds the threads that never attach themselves, such as a JVM's collectors and compilers, and
// attaches them so that their CPU time is sampled.
#pragma once

#include <cstdint>
#include <functional>
#include <unordered_map>

#include "base/internal_api.hpp"
#include "os/service_thread.hpp"
#include "recorder/recorder_state.hpp"

namespace jfr::detail::recorder {

/// No event tells of such threads, so a thread of ours looks for them.
class ThreadFinder {
 public:
  explicit ThreadFinder(RecorderState& recorder) : recorder_(recorder), thread_(wakeup_) {}

  /// `in_each_round` is for the walker, which has to look for new libraries in the same way.
  /// Without `sample`, that is all that the thread does.
  JFR_INTERNAL_API Status start(std::function<void()> in_each_round, bool sample);
  /// Detaches all the threads that it has found.
  JFR_INTERNAL_API void stop() noexcept;

 private:
  struct Known {
    jfr_thread* handle = nullptr;  ///< Null if the recorder refused it.
    std::uint64_t first_round = 0;
    std::uint64_t last_round = 0;
  };

  void look_for_threads();
  void forget_before(std::uint64_t round) noexcept;

  RecorderState& recorder_;
  std::unordered_map<std::int32_t, Known> known_;
  std::uint64_t round_ = 0;
  std::int64_t pause_ = 0;
  os::Wakeup wakeup_;
  os::ServiceThread thread_;
};

}  // namespace jfr::detail::recorder

// Has the CPU time of threads sampled that JVMTI never reports: the JVM's collectors and compilers,
// and those that native libraries start.
#pragma once

#include <cstdint>
#include <unordered_map>

#include "os/service_thread.hpp"
#include "recorder/recorder_state.hpp"
#include "unwind/libraries.hpp"

namespace jfr::detail::jvm {

/// No event tells of such threads, or of new libraries, so a thread of ours looks for both.
class OtherThreads {
 public:
  explicit OtherThreads(recorder::RecorderState& recorder)
      : recorder_(recorder), thread_(wakeup_) {}

  /// Without `sample`, it only keeps `libraries` up to date.
  Status start(unwind::Libraries& libraries, bool sample);
  /// Detaches all of them.
  void stop() noexcept;

 private:
  struct Known {
    jfr_thread* handle = nullptr;  ///< Null if the recorder refused it.
    std::uint64_t first_round = 0;
    std::uint64_t last_round = 0;
  };

  void look_for_threads();
  void forget_before(std::uint64_t round) noexcept;

  recorder::RecorderState& recorder_;
  std::unordered_map<std::int32_t, Known> known_;
  std::uint64_t round_ = 0;
  std::int64_t pause_ = 0;
  os::Wakeup wakeup_;
  os::ServiceThread thread_;
};

}  // namespace jfr::detail::jvm

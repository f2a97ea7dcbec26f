// The agent's options alloc and lock. They use only the public API, as any other agent could.
#pragma once

#include <chrono>
#include <cstdint>
#include <memory>
#include <optional>

#include <jfr/jvm.h>
#include <jfr/result.hpp>

namespace agent {

/// The last owner closes it, so a callback that is under way can always finish.
using SharedRecorder = std::shared_ptr<jfr_recorder>;

struct EventSources {
  /// The mean number of bytes between two allocation samples.
  std::optional<std::int32_t> allocation_interval;
  /// The shortest wait for a monitor that is recorded, in nanoseconds.
  std::optional<std::int64_t> lock_threshold;
  /// Nothing is recorded outside this time.
  std::chrono::steady_clock::time_point begin = {};
  std::chrono::steady_clock::time_point end = std::chrono::steady_clock::time_point::max();
};

/// Replaces the sources that are on. If the JVM cannot give one of them, the other is still on, and
/// the error says why. This function and stop_listening() must not be called concurrently.
jfr::Status listen(JavaVM* vm, const SharedRecorder& recorder, const EventSources& sources);
/// Turns the sources off, and gives up the recorder.
void stop_listening();

}  // namespace agent

// The object behind a jfr_thread handle: one thread's ring buffers, request queue and names.
#pragma once

#include <array>
#include <atomic>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>

#include <jfr/recorder.h>
#include <jfr/stack.hpp>

#include "os/fast_clock.hpp"
#include "recorder/threads/request_queue.hpp"
#include "recorder/threads/ring.hpp"
#include "recorder/threads/shared_state.hpp"

namespace jfr::detail::recorder {
class RecorderState;
}

namespace jfr::detail::threads {

/// A jfr_thread_info that owns its strings.
class ThreadIdentity {
 public:
  explicit ThreadIdentity(const jfr_thread_info& info) : info_(info) {
    auto* storage = storage_.data();
    for (const char** text : {&info_.os_name, &info_.java_name, &info_.group}) {
      if (*text != nullptr) *text = storage->assign(*text).c_str();
      ++storage;
    }
  }
  ThreadIdentity(const ThreadIdentity&) = delete;
  ThreadIdentity& operator=(const ThreadIdentity&) = delete;
  ThreadIdentity(ThreadIdentity&&) = delete;
  ThreadIdentity& operator=(ThreadIdentity&&) = delete;
  ~ThreadIdentity() = default;

  const jfr_thread_info& info() const { return info_; }

 private:
  jfr_thread_info info_;
  std::array<std::string, 3> storage_;
};

/// Converts the C API's structures to those of the C++ API. Both overloads are signal-safe.
inline ThreadInfo to_cpp(const jfr_thread_info& thread) noexcept {
  const auto text = [](const char* value) { return value == nullptr ? Text() : Text(value); };
  return {text(thread.os_name), thread.os_id,       text(thread.java_name),
          thread.java_id,       text(thread.group), thread.is_virtual};
}

inline FrameInfo to_cpp(const jfr_frame& frame) noexcept {
  const auto text = [](const char* value) { return value == nullptr ? "" : value; };
  return {.class_name = text(frame.class_name),
          .method = text(frame.method),
          .descriptor = frame.descriptor == nullptr ? "()V" : frame.descriptor,
          .line = frame.line,
          .bytecode_index = frame.bytecode_index,
          .kind = static_cast<FrameKind>(frame.kind),
          .modifiers = frame.modifiers,
          .class_loader = text(frame.class_loader)};
}

/// A thread has one ring buffer, or lane, for each level of nested emits. An emit in a signal
/// handler uses the next lane, so each ring has one producer at a time.
inline constexpr std::uint32_t kLanes = 3;

/// An emit between its begin and its commit, if the commit has more to do than to publish it.
struct PendingEvent {
  std::uint8_t* record = nullptr;  ///< Null if there is none.
  const std::uint8_t* fields = nullptr;
  SharedState* shared = nullptr;
  EmitRules* rules = nullptr;
  bool in_queue = false;
  bool walks = false;
  bool wakes_walker = false;
};

struct ThreadSizes {
  std::size_t buffer = 0;
  std::size_t queue = 0;
};

}  // namespace jfr::detail::threads

/// If the recorder stops first, this object stays valid until it is detached, but its buffers are
/// freed.
struct jfr_thread {
  jfr_thread(jfr::detail::threads::SharedState& shared_state,
             const jfr::detail::os::FastClock& time, jfr::detail::threads::ThreadSizes sizes)
      : shared(&shared_state), clock(time), queue(sizes.queue) {
    for (std::size_t lane = 0; lane < lanes.size(); ++lane)
      lanes[lane] =
          std::make_unique<jfr::detail::threads::Ring<>>(sizes.buffer / (lane == 0 ? 1 : 4));
  }

  /// Null once the recording has ended. An emit reads it after it has raised `depth`.
  std::atomic<jfr::detail::threads::SharedState*> shared;
  /// How many emits are under way. Only the thread itself writes it.
  std::atomic<std::uint32_t> depth = 0;
  jfr::detail::os::FastClock clock;
  std::array<std::unique_ptr<jfr::detail::threads::Ring<>>, jfr::detail::threads::kLanes> lanes;
  std::array<jfr::detail::threads::PendingEvent, jfr::detail::threads::kLanes> pending = {};

  jfr::detail::threads::RequestQueue<> queue;
  /// What jfr_thread_set_context has set. All handles of one thread share it.
  std::shared_ptr<std::atomic<std::int64_t>> context =
      std::make_shared<std::atomic<std::int64_t>>(0);
  /// The user has chosen the names that its events show.
  std::atomic<bool> described = false;
  /// The library has attached it. Its rings are too small to use, so its events take the queue.
  bool lacks_rings = false;
  void* walker_data = nullptr;
  bool has_walker_data = false;
  std::int32_t os_id = 0;
  /// It was attached from outside, for samples of its CPU time and nothing else.
  bool cpu_samples_only = false;
  /// The size of its rings, and of its queue before that grows.
  std::size_t held_bytes = 0;

  /// Guarded by handle_mutex(). Null once the recorder has stopped.
  std::shared_ptr<jfr::detail::recorder::RecorderState> recorder;

  // Guarded by the ThreadList's mutex.
  std::shared_ptr<const jfr::detail::threads::ThreadIdentity> identity;
  bool excluded = false;
  bool leaving = false;   ///< The queue takes no more requests.
  bool detached = false;  ///< No more events or requests can arrive.
  bool walked = false;    ///< The queue has been drained since the detach.
};

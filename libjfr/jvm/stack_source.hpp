// Chooses how this JVM's stacks are walked, and does the part that runs inside the request.
#pragma once

#include <jvmti.h>

#include <atomic>
#include <bit>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>

#include <jfr/walker.h>

#include "jvm/async_call_trace.hpp"
#include "jvm/java_thread.hpp"
#include "jvm/jvm_options.hpp"
#include "jvm/own_walker.hpp"
#include "jvm/stub_names.hpp"
#include "jvm/vm_threads.hpp"

namespace jfr::detail::jvm {

/// A capture's note is a share of its Mount, if it has one, with these flags in the low bits.
inline constexpr std::uint64_t kWalkLater = 1;
/// The frames are hotspot::RawFrame, and hold a generation of the cache until they are named.
inline constexpr std::uint64_t kOwnFrames = 2;
inline constexpr std::uint64_t kSecondGeneration = 4;

inline Mount::Share take_mount(std::uint64_t note) noexcept {
  return Mount::Share(std::bit_cast<Mount*>(note & ~(kWalkLater | kOwnFrames | kSecondGeneration)));
}

/// For a request that is about this virtual thread, whichever thread's queue it is put in.
jfr_origin origin_about(Mount& mount) noexcept;

// These two are the recorder's threads::VirtualThreadHooks.
bool is_mounted(void* thread_data) noexcept;
void capture_running_thread(void* thread_data, jfr_capture* capture) noexcept;

class StackSource {
 public:
  enum class Method : std::uint8_t {
    own,               ///< By jvm/hotspot, inside the request.
    async_call_trace,  ///< By the JVM, inside the request.
    deferred,          ///< By JVMTI, later, on the walker thread.
  };

  StackSource(JavaVM* vm, jvmtiEnv* jvmti, const JvmOptions& options);

  /// Call it once in the live phase, with the stubs reported. The method may change here, if our
  /// own walker fails its self-check.
  void come_alive(JNIEnv* jni, jthread current);
  /// The recorder has no request left.
  void end() noexcept;

  bool is_hotspot() const noexcept { return is_hotspot_; }
  Method method() const noexcept { return method_; }
  /// What is used in place of our own walker and why, or nothing. For the thread that has called
  /// the constructor or come_alive().
  std::string fallback() const;
  /// Null unless the method is `own` and the JVM is live.
  OwnWalker* own_walker() const noexcept { return ready_; }
  bool wants_native_frames() const noexcept { return frames_ != JvmOptions::Frames::java; }

  /// `thread` is null for one that is not Java's. Signal-safe.
  void capture_java_stack(JavaThread* thread, const jfr_origin& origin,
                          jfr_capture& capture) const noexcept;

  const VmThreads& vm_threads() const { return vm_threads_; }
  AsyncCallTrace& async_call_trace() { return async_call_trace_; }
  StubNames& stub_names() { return stub_names_; }

 private:
  StackSource(void* library, jvmtiEnv* jvmti, const JvmOptions& options);
  void fall_back(std::string reason);
  void walk(OwnWalker& walker, JavaThread* thread, bool is_caller, const jfr_origin& origin,
            jfr_capture& capture) const noexcept;

  jvmtiEnv* jvmti_;
  JvmOptions::Frames frames_;
  std::optional<hotspot::VmStructs> structs_;  // until the JVM is live
  std::optional<hotspot::Layout> layout_;
  VmThreads vm_threads_;
  AsyncCallTrace async_call_trace_;
  StubNames stub_names_;
  std::unique_ptr<OwnWalker> own_walker_;
  std::atomic<OwnWalker*> ready_ = nullptr;
  std::atomic<Method> method_ = Method::own;
  std::string reason_;
  bool is_hotspot_ = false;
};

}  // namespace jfr::detail::jvm

#pragma once

#include <jvmti.h>

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <optional>

#include <jfr/walker.h>

#include "os/registers.hpp"
#include "os/stack_range.hpp"

namespace jfr::detail::jvm {

/// What HotSpot offers beyond JVMTI: AsyncGetCallTrace, and the tables in which it describes its
/// structures to debuggers. Another JVM may have neither.
class Hotspot {
 public:
  enum class ThreadState : std::uint8_t { unknown, in_java, in_vm, in_native, blocked };

  struct NativeThread {
    std::int32_t os_id = 0;
    JNIEnv* jni = nullptr;
    os::StackRange stack;
  };

  Hotspot(JavaVM* vm, bool use_call_trace);

  bool has_call_trace() const { return call_trace_ != nullptr; }
  /// The calling thread's frames: their count, or a negative cause. Signal-safe.
  int call_trace(JNIEnv* jni, void* ucontext, jfr_capture& capture) const noexcept;

  /// Needed once, from a Java thread, for the calls below to know anything.
  void calibrate(JNIEnv* jni, jthread current);
  /// The thread does not end meanwhile. Signal-safe.
  ThreadState state_of(JNIEnv* jni) const noexcept;
  /// Of the calling thread outside Java code; true if it is not known. Signal-safe.
  bool has_java_frames(JNIEnv* jni) const noexcept;
  /// The JVM's note of the calling thread's last Java frame, while it runs the JVM's own code. It
  /// may then be changed, and set back before the thread goes on. Both are signal-safe.
  std::optional<os::Registers> private_anchor(JNIEnv* jni) const noexcept;
  void set_anchor(JNIEnv* jni, const os::Registers& anchor) const noexcept;
  /// For a thread whose start we have missed. It may be ending.
  std::optional<NativeThread> find(JNIEnv* jni, jthread thread) const;
  /// Whether a platform thread has started and not ended, if this JVM shows that.
  std::optional<bool> runs(JNIEnv* jni, jthread thread) const;

 private:
  struct CallTrace;
  struct Offsets {
    std::ptrdiff_t state = -1;
    std::ptrdiff_t os_thread = -1;
    std::ptrdiff_t os_id = -1;
    std::ptrdiff_t stack_base = -1;
    std::ptrdiff_t stack_size = -1;
    std::ptrdiff_t anchor = -1;
    std::ptrdiff_t anchor_sp = -1;
    std::ptrdiff_t anchor_pc = -1;
    std::ptrdiff_t anchor_fp = -1;
  };
  struct States {
    int in_java = -1;
    int in_vm = -1;
    int in_native = -1;
  };

  void read_tables(void* library);
  /// A field of the JavaThread that holds `jni`; null if its place is not known.
  template <class T>
  T* field(JNIEnv* jni, std::ptrdiff_t offset) const noexcept;
  std::uintptr_t* anchor_word(JNIEnv* jni, std::ptrdiff_t offset) const noexcept;

  void (*call_trace_)(CallTrace* trace, jint depth, void* ucontext) = nullptr;
  Offsets offsets_;
  States states_;
  jfieldID native_thread_ = nullptr;
  std::atomic<std::ptrdiff_t> jni_offset_ = 0;  // in a JavaThread; 0 until it is known
};

}  // namespace jfr::detail::jvm

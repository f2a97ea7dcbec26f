// Reads what HotSpot knows about a thread and JVMTI does not tell, or not safely.
#pragma once

#include <jvmti.h>

#include <atomic>
#include <cstdint>
#include <optional>

#include "jvm/hotspot/vm_structs.hpp"
#include "os/stack_range.hpp"

namespace jfr::detail::jvm {

/// On a JVM that does not describe its structures, every answer is "unknown".
class VmThreads {
 public:
  /// `other` is any other state: in Java code, in the JVM, or between two states.
  enum class State : std::uint8_t { unknown, in_native, blocked, other };

  struct NativeThread {
    std::int32_t os_id = 0;
    JNIEnv* jni = nullptr;
    os::StackRange stack;
  };

  explicit VmThreads(const hotspot::VmStructs& structs);

  /// Call it once, from a Java thread. Until then the calls below know nothing.
  void calibrate(JNIEnv* jni, jthread current);

  // These three are signal-safe. The thread must not end meanwhile.

  /// The address of the JVM's own JavaThread, or 0.
  hotspot::Address address_of(JNIEnv* jni) const noexcept;
  State state_of(JNIEnv* jni) const noexcept;
  /// Whether it has Java frames that will stay as they are for now: it is blocked or in native
  /// code.
  bool stands_still(JNIEnv* jni) const noexcept;

  /// For a thread whose start we have missed. It may be ending.
  std::optional<NativeThread> find(JNIEnv* jni, jthread thread) const;
  /// Whether a platform thread has started and not ended, if this JVM shows that.
  std::optional<bool> runs(JNIEnv* jni, jthread thread) const;

 private:
  hotspot::VmField state_, os_thread_, os_id_, stack_base_, stack_size_, anchor_, anchor_sp_;
  std::optional<std::int64_t> in_native_, leaving_native_, blocked_;
  jfieldID native_thread_ = nullptr;
  std::atomic<hotspot::Address> jni_offset_ = 0;  // in a JavaThread; 0 until it is known
};

}  // namespace jfr::detail::jvm

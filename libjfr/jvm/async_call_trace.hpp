// The fallback for a HotSpot JVM whose layout our own walker does not know: its AsyncGetCallTrace.
#pragma once

#include <jvmti.h>

#include <mutex>
#include <unordered_set>

#include <jfr/walker.h>

namespace jfr::detail::jvm {

class AsyncCallTrace {
 public:
  /// `library` is the handle of libjvm, or null.
  explicit AsyncCallTrace(void* library);

  bool exists() const noexcept { return function_ != nullptr; }
  /// Walks the calling thread from the context as it is, or from the caller if that is null. Each
  /// frame is a bytecode index and a jmethodID. False if there are none. Signal-safe.
  bool capture(JNIEnv* jni, void* ucontext, jfr_capture& capture) const noexcept;

  /// AsyncGetCallTrace cannot make a jmethodID, so all are made ahead. These three are thread-safe.
  void make_ids(jvmtiEnv* jvmti, jclass type);
  void make_all_ids(jvmtiEnv* jvmti, JNIEnv* jni);
  /// Whether the JVM has given us that id. It may report any garbage for a frame that is changing.
  bool is_known(jmethodID id) const;

 private:
  struct Trace;

  void (*function_)(Trace* trace, jint depth, void* ucontext) = nullptr;
  mutable std::mutex mutex_;
  std::unordered_set<jmethodID> known_;
};

}  // namespace jfr::detail::jvm

#include "jvm/async_call_trace.hpp"

#include <dlfcn.h>

#include "jvm/jvm_handles.hpp"
#include "os/registers.hpp"

namespace jfr::detail::jvm {

struct AsyncCallTrace::Trace {
  JNIEnv* jni;
  jint count;  // negative for a failure
  jfr_raw_frame* frames;
};

AsyncCallTrace::AsyncCallTrace(void* library) {
  if (library != nullptr)
    function_ = reinterpret_cast<decltype(function_)>(::dlsym(library, "AsyncGetCallTrace"));
}

bool AsyncCallTrace::capture(JNIEnv* jni, void* ucontext, jfr_capture& capture) const noexcept {
  // Outside Java code, the JVM starts from its own note of the last Java frame.
  ucontext_t here{};
  os::set_registers(here, {.sp = reinterpret_cast<std::uintptr_t>(__builtin_frame_address(0))});
  Trace trace{jni, 0, capture.frames};
  function_(&trace, static_cast<jint>(capture.capacity), ucontext != nullptr ? ucontext : &here);
  capture.count = trace.count > 0 ? static_cast<std::uint32_t>(trace.count) : 0;
  if (capture.count == capture.capacity) capture.flags |= JFR_STACK_TRUNCATED;
  return capture.count != 0;
}

void AsyncCallTrace::make_ids(jvmtiEnv* jvmti, jclass type) {
  jint count = 0;
  Allocated<jmethodID> methods(jvmti);
  if (jvmti->GetClassMethods(type, &count, methods.out()) != JVMTI_ERROR_NONE) return;
  const std::lock_guard lock(mutex_);
  known_.insert(methods.get(), methods.get() + count);
}

void AsyncCallTrace::make_all_ids(jvmtiEnv* jvmti, JNIEnv* jni) {
  for_each_loaded_class(jvmti, jni, [&](jclass type) { make_ids(jvmti, type); });
}

bool AsyncCallTrace::is_known(jmethodID id) const {
  const std::lock_guard lock(mutex_);
  return known_.contains(id);
}

}  // namespace jfr::detail::jvm

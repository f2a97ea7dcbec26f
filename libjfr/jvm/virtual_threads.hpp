#pragma once

#include <jvmti.h>

#include "jvm/java_thread.hpp"
#include "jvm/jvm_handles.hpp"

namespace jfr::detail::jvm {

/// Follows which virtual thread each carrier has mounted. On a JVM without them it finds none.
class VirtualThreads {
 public:
  /// Adds the capability to `wanted`, whichever jvmti.h this is compiled with.
  static void want(jvmtiCapabilities& wanted);

  /// The environment has its capabilities.
  void start(jvmtiEnv* jvmti);
  /// In the live phase, before is_virtual().
  void find_class(JNIEnv* jni);

  bool is_virtual(JNIEnv* jni, jthread thread) const;
  /// A local reference, or null.
  jthread mounted_on(jthread carrier) const;
  /// Likewise.
  jthread carrier_of(jthread mounted) const;

 private:
  jvmtiEnv* jvmti_ = nullptr;
  jvmtiExtensionFunction get_virtual_thread_ = nullptr;
  jvmtiExtensionFunction get_carrier_thread_ = nullptr;
  GlobalRef class_;
};

/// Notes that the thread has one mounted, if there is memory to.
void note_mounted(JavaThread& carrier) noexcept;

}  // namespace jfr::detail::jvm

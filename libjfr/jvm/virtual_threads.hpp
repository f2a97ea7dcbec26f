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

  /// Starts to listen to mounts and unmounts. Call it after the capabilities have been added.
  void start(jvmtiEnv* jvmti);
  /// In the live phase, before is_virtual().
  void find_class(JNIEnv* jni);

  bool is_virtual(JNIEnv* jni, jthread thread) const;
  /// Returns a local reference to the virtual thread that the carrier has mounted, or null.
  jthread mounted_on(jthread carrier) const;
  /// Returns a local reference to the carrier of a mounted virtual thread, or null.
  jthread carrier_of(jthread mounted) const;

 private:
  jvmtiEnv* jvmti_ = nullptr;
  jvmtiExtensionFunction get_virtual_thread_ = nullptr;
  jvmtiExtensionFunction get_carrier_thread_ = nullptr;
  GlobalRef class_;
};

/// Notes that the carrier has a virtual thread mounted. It does nothing if there is no memory for
/// the Mount.
void note_mounted(JavaThread& carrier) noexcept;

}  // namespace jfr::detail::jvm

#pragma once

#include <jvmti.h>

#include <string_view>

namespace jfr::detail::jvm {

/// Tells which methods the JDK keeps out of stack traces. For the walker thread, on a JVM
/// whose memory we cannot read.
class HiddenMethods {
 public:
  /// From a class's JVMTI signature. All methods of such a class, a lambda's for one, are hidden.
  static bool is_hidden_class(std::string_view signature);

  /// Whether a method of the boot loader has an annotation that hides it.
  bool is_annotated(JNIEnv* jni, jclass type, jmethodID method, bool is_static);

 private:
  bool find_members(JNIEnv* jni, jclass type, jobject reflected);

  jfieldID annotations_ = nullptr;
  jmethodID constant_pool_ = nullptr;
  jmethodID text_at_ = nullptr;
};

}  // namespace jfr::detail::jvm

#pragma once

#include <jvmti.h>

#include <cstdint>
#include <string>
#include <unordered_map>
#include <vector>

#include <jfr/recorder.h>

#include "jvm/hidden_methods.hpp"

namespace jfr::detail::jvm {

struct JavaMethod {
  /// The frames between a virtual thread's own and its carrier's, from the inside out.
  enum class Landmark : std::uint8_t { none, enter, enter_special, run_continuation };

  std::string class_name = "[unknown]";
  std::string name = "[unknown]";
  std::string descriptor = "()V";
  std::vector<jvmtiLineNumberEntry> lines;  ///< Sorted.
  jint modifiers = 0;
  bool hidden = false;
  Landmark landmark = Landmark::none;
  std::int64_t read_at = 0;

  /// It points into this method.
  jfr_frame frame(std::int32_t bytecode_index) const;
};

/// For a JVM whose memory we cannot read: the names of methods, which JVMTI is slow to give and
/// loses when their class is unloaded. For the walker thread.
class MethodCache {
 public:
  explicit MethodCache(jvmtiEnv* jvmti) : jvmti_(jvmti) {}

  /// Drops what has not been asked for lately. Call it before each stack.
  void set_time(std::int64_t now);
  /// Good until the next set_time().
  const JavaMethod& find(JNIEnv* jni, jmethodID id);

 private:
  void read_names(JNIEnv* jni, jclass type, jmethodID id, JavaMethod& method);
  void read_lines(jmethodID id, JavaMethod& method);

  jvmtiEnv* jvmti_;
  HiddenMethods hidden_;
  std::unordered_map<jmethodID, JavaMethod> methods_;
  std::int64_t now_ = 0;
  std::int64_t swept_at_ = 0;
};

}  // namespace jfr::detail::jvm

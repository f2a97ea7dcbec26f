// Owners of what JNI and JVMTI hand out.
#pragma once

#include <jvmti.h>

#include <atomic>
#include <cstddef>
#include <span>
#include <string>

namespace jfr::detail::jvm {

/// Memory that a JVMTI call allocates.
template <class T>
class Allocated {
 public:
  explicit Allocated(jvmtiEnv* jvmti, T* memory = nullptr) : jvmti_(jvmti), memory_(memory) {}
  Allocated(const Allocated&) = delete;
  Allocated& operator=(const Allocated&) = delete;
  Allocated(Allocated&&) = delete;
  Allocated& operator=(Allocated&&) = delete;
  ~Allocated() { jvmti_->Deallocate(reinterpret_cast<unsigned char*>(memory_)); }

  T** out() { return &memory_; }
  T* get() const { return memory_; }

 private:
  jvmtiEnv* jvmti_;
  T* memory_;
};

/// Frees the local references that are made while it lasts.
class LocalFrame {
 public:
  explicit LocalFrame(JNIEnv* jni) : jni_(jni), pushed_(jni->PushLocalFrame(16) == JNI_OK) {
    if (!pushed_) jni->ExceptionClear();
  }
  LocalFrame(const LocalFrame&) = delete;
  LocalFrame& operator=(const LocalFrame&) = delete;
  LocalFrame(LocalFrame&&) = delete;
  LocalFrame& operator=(LocalFrame&&) = delete;
  ~LocalFrame() {
    if (pushed_) jni_->PopLocalFrame(nullptr);
  }

 private:
  JNIEnv* jni_;
  bool pushed_;
};

/// A global reference that is set once. Any thread may destroy it, since deleting it is left to
/// the next call of free_retired().
class GlobalRef {
 public:
  GlobalRef() = default;
  GlobalRef(const GlobalRef&) = delete;
  GlobalRef& operator=(const GlobalRef&) = delete;
  GlobalRef(GlobalRef&&) = delete;
  GlobalRef& operator=(GlobalRef&&) = delete;
  ~GlobalRef();

  /// Does nothing if it is set. Thread-safe.
  void set(JNIEnv* jni, jobject object) noexcept;
  jobject get() const noexcept;

  static void free_retired(JNIEnv* jni) noexcept;

 private:
  struct Node;
  static std::atomic<Node*> retired;

  std::atomic<Node*> node_ = nullptr;
};

/// Null if the calling thread is not a Java thread.
JNIEnv* jni_of(JavaVM* vm) noexcept;
/// Makes the calling thread a daemon thread of a live JVM. Null if that fails.
JNIEnv* attach_as_daemon(JavaVM* vm, const char* name) noexcept;

/// Null or 0, with no exception pending, if a JNI call has thrown.
template <class T>
T unless_thrown(JNIEnv* jni, T result) {
  if (jni->ExceptionCheck() == JNI_FALSE) return result;
  jni->ExceptionClear();
  return {};
}

/// Calls `use` with a local reference to each loaded class, or with none if the JVM refuses.
template <class Use>
void for_each_loaded_class(jvmtiEnv* jvmti, JNIEnv* jni, Use use) {
  const LocalFrame frame(jni);
  jint count = 0;
  Allocated<jclass> classes(jvmti);
  if (jvmti->GetLoadedClasses(&count, classes.out()) != JVMTI_ERROR_NONE) return;
  for (jclass type : std::span(classes.get(), static_cast<std::size_t>(count))) use(type);
}

/// From the JVM's modified UTF-8. U+0000 and half a surrogate pair become U+FFFD; null is empty.
std::string real_text(const char* modified);

}  // namespace jfr::detail::jvm

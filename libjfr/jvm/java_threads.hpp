#pragma once

#include <jvmti.h>

#include <atomic>
#include <cstdint>
#include <memory>
#include <mutex>
#include <optional>
#include <unordered_map>
#include <unordered_set>

#include "jvm/java_thread.hpp"
#include "jvm/thread_directory.hpp"
#include "jvm/virtual_threads.hpp"
#include "jvm/vm_threads.hpp"
#include "recorder/recorder_state.hpp"

namespace jfr::detail::jvm {

/// Keeps the JVM's platform threads attached to the recorder, and in the directory, from their
/// start to their end. All members are thread-safe, and no lock is held across a call to the JVM.
class JavaThreads {
 public:
  JavaThreads(jvmtiEnv* jvmti, recorder::RecorderState& recorder, ThreadDirectory& directory)
      : jvmti_(jvmti), recorder_(recorder), directory_(directory) {}

  /// `thread` is null for the main thread before the JVM is live.
  void add_current(JNIEnv* jni, jthread thread);
  void remove_current(JNIEnv* jni, jthread thread);
  /// Adds the threads that started before the ThreadStart event was enabled. Until this call is
  /// done, the threads that end are remembered, so that it does not add one of them.
  void add_running(JNIEnv* jni, const VmThreads& vm_threads, const VirtualThreads& virtual_threads);
  /// Removes every thread, once the recorder has stopped. No thread can be added afterwards.
  void remove_all() noexcept;

  /// Says whether the calling thread is one of libjfr's own. Such a thread is not added.
  void set_own(bool own);

  /// For a handle that the host makes for the calling thread.
  JavaThreadData* share_current() noexcept;
  /// Its key in the directory, or 0 if it is left out. The object is known to be a Thread.
  std::int32_t key_of(JNIEnv* jni, jthread thread);
  /// Null if the JVM does not tell.
  std::unique_ptr<threads::ThreadIdentity> identify(JNIEnv* jni, jthread thread, std::int32_t os_id,
                                                    bool is_virtual);

 private:
  void add(JNIEnv* jni, jthread object, const VmThreads::NativeThread& native, bool mounted);
  std::int64_t java_id_of(JNIEnv* jni, jthread thread);
  JavaThreadData take(std::int32_t key) noexcept;

  jvmtiEnv* jvmti_;
  recorder::RecorderState& recorder_;
  ThreadDirectory& directory_;
  std::atomic<jfieldID> java_id_ = nullptr;

  std::mutex mutex_;
  std::unordered_map<std::int32_t, JavaThreadData> threads_;
  // Not JVMTI's thread-local storage: reading that of a thread which starts or ends crashes JDK 21.
  std::unordered_map<std::int64_t, std::int32_t> keys_by_java_id_;
  std::unordered_set<std::int32_t> own_;
  std::optional<std::unordered_set<std::int32_t>> ended_{std::in_place};
  std::int32_t last_made_up_key_ = 0;
  bool closed_ = false;
};

}  // namespace jfr::detail::jvm

#pragma once

#include <jvmti.h>

#include <atomic>
#include <memory>

#include "jvm/java_threads.hpp"
#include "jvm/jvm_options.hpp"
#include "jvm/session_slots.hpp"
#include "jvm/stack_namer.hpp"
#include "jvm/stack_source.hpp"
#include "jvm/timetable.hpp"
#include "jvm/virtual_threads.hpp"
#include "recorder/recorder_state.hpp"
#include "recorder/thread_finder.hpp"

namespace jfr::detail::jvm {

/// Ties one recording to the JVM, from its start until the recorder stops, whoever stops it. A
/// JVMTI callback that is under way then keeps the object alive, so nothing waits for the JVM.
class JvmSession {
 public:
  static Result<std::shared_ptr<recorder::RecorderState>> open(JavaVM* vm, JvmOptions options);
  /// Null if the slot is free.
  static std::shared_ptr<JvmSession> in(const SessionSlot& slot);
  /// What the newest recording uses in place of our own walker, and why; or null.
  static const char* fallback() noexcept;

  /// It owns the environment.
  JvmSession(SessionSlot& slot, JavaVM* vm, jvmtiEnv* jvmti,
             std::shared_ptr<recorder::RecorderState> recorder, const JvmOptions& options);
  JvmSession(const JvmSession&) = delete;
  JvmSession& operator=(const JvmSession&) = delete;
  JvmSession(JvmSession&&) = delete;
  JvmSession& operator=(JvmSession&&) = delete;
  ~JvmSession() = default;

  JavaVM* vm() const { return environment_.vm; }
  jvmtiEnv* jvmti() const { return environment_.jvmti; }
  StackSource& source() { return source_; }
  const VmThreads& vm_threads() const { return source_.vm_threads(); }
  JavaThreads& threads() { return threads_; }
  const VirtualThreads& virtual_threads() const { return virtual_threads_; }
  recorder::RecorderState& recorder() const { return *recorder_; }

  /// At VM init, or at once in a JVM that runs.
  void come_alive(JNIEnv* jni);
  /// Whether the recording should go on until the VMDeath callbacks of other agents have run.
  bool outlasts_other_callbacks() const { return outlasts_other_callbacks_; }

 private:
  /// Disposes of the JVMTI environment. It is destroyed after the members that hold global
  /// references, so that it can delete those too. The JVM takes these calls only from its own
  /// threads, so the destructor attaches the calling thread if necessary.
  struct Environment {
    Environment(JavaVM* owner, jvmtiEnv* own) : vm(owner), jvmti(own) {}
    Environment(const Environment&) = delete;
    Environment& operator=(const Environment&) = delete;
    Environment(Environment&&) = delete;
    Environment& operator=(Environment&&) = delete;
    ~Environment();

    JavaVM* vm;
    jvmtiEnv* jvmti;
  };

  Status start(const JvmOptions& options);
  jfr_walker walker();
  bool may_interrupt(void* thread_data) const;
  JNIEnv* walker_jni();
  void resolve(JavaThread* thread, jfr_capture& capture, jfr_walk* walk) noexcept;
  void announce_method();
  void end() noexcept;

  SessionSlot& slot_;
  Environment environment_;
  std::shared_ptr<recorder::RecorderState> recorder_;
  StackSource source_;
  VirtualThreads virtual_threads_;
  JavaThreads threads_;
  recorder::ThreadFinder other_threads_;
  StackNamer namer_;
  std::shared_ptr<Timetable> timetable_;
  bool outlasts_other_callbacks_;
  std::atomic<bool> live_ = false;
  JNIEnv* walker_jni_ = nullptr;  // the walker thread's own
};

/// Asks for the capabilities, and routes the events to the current session.
Status listen_to_jvm(jvmtiEnv* jvmti, StackSource::Method method);
/// Has the JVM report its stubs, those that it has and those that it will make.
void listen_to_stubs(jvmtiEnv* jvmti);
/// The events that libjfr.Context needs, and those that AsyncGetCallTrace needs if that is used.
void listen_to_classes(jvmtiEnv* jvmti, StackSource::Method method);

}  // namespace jfr::detail::jvm

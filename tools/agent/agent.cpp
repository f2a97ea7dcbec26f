// libjfr-agent.so: the JVM's entry points, over <jfr/jvm.h>. See docs/agent.md.
#include <strings.h>

#include <atomic>
#include <cstdio>
#include <cstring>

#include <jfr/jvm.h>

namespace {

// The JVM may end during an attach, so a call takes the recorder out for as long as it uses it.
std::atomic<jfr_recorder*> idle_recorder = nullptr;

void say(const char* message) {
  static_cast<void>(std::fprintf(stderr, "libjfr-agent: %s\n", message));
}

jint outcome_of(jfr_status status) {
  if (status != JFR_OK) say(jfr_last_error());
  return status == JFR_OK ? JNI_OK : JNI_ERR;
}

void say_fallback() {
  if (const char* const fallback = jfr_jvm_fallback()) say(fallback);
}

// The walker's self-check runs when the JVM is up, in a callback that comes before this one.
void say_fallback_at_vm_init(JavaVM* vm) {
  void* environment = nullptr;
  if (vm->GetEnv(&environment, JVMTI_VERSION_1_1) != JNI_OK) return;
  auto* const jvmti = static_cast<jvmtiEnv*>(environment);
  jvmtiEventCallbacks callbacks{};
  callbacks.VMInit = [](jvmtiEnv* own, JNIEnv*, jthread) {
    say_fallback();
    own->DisposeEnvironment();
  };
  jvmti->SetEventCallbacks(&callbacks, sizeof callbacks);
  jvmti->SetEventNotificationMode(JVMTI_ENABLE, JVMTI_EVENT_VM_INIT, nullptr);
}

jint start(JavaVM* vm, const char* options) {
  jfr_recorder* opened = nullptr;
  if (outcome_of(jfr_jvm_open(vm, options, &opened)) != JNI_OK) return JNI_ERR;
  idle_recorder = opened;
  say_fallback();
  return JNI_OK;
}

jint stop_or_flush(bool stop) {
  jfr_recorder* const recorder = idle_recorder.exchange(nullptr);
  if (recorder == nullptr) {
    say("no recording is running");
    return JNI_ERR;
  }
  const jint result =
      outcome_of(stop ? jfr_recorder_close(recorder) : jfr_recorder_flush(recorder));
  if (!stop) idle_recorder = recorder;
  return result;
}

jint configure_or_start(JavaVM* vm, const char* options) {
  jfr_recorder* const recorder = idle_recorder.exchange(nullptr);
  if (recorder == nullptr || jfr_recorder_configure(recorder, "") != JFR_OK) {
    outcome_of(jfr_recorder_close(recorder));  // its duration is over
    return start(vm, options);
  }
  const jint result = outcome_of(jfr_recorder_configure(recorder, options));
  if (result != JNI_OK) say("a recording is running; to start another, give the option stop first");
  idle_recorder = recorder;
  return result;
}

}  // namespace

// NOLINTBEGIN(readability-identifier-naming, readability-non-const-parameter): JVMTI's signatures

JNIEXPORT jint JNICALL Agent_OnLoad(JavaVM* vm, char* options, void* /*reserved*/) {
  const jint result = start(vm, options);
  if (result == JNI_OK && jfr_jvm_fallback() == nullptr) say_fallback_at_vm_init(vm);
  return result;
}

JNIEXPORT jint JNICALL Agent_OnAttach(JavaVM* vm, char* options, void* /*reserved*/) {
  const char* const text = options == nullptr ? "" : options;
  const bool stop = ::strcasecmp(text, "stop") == 0;
  if (stop || ::strcasecmp(text, "flush") == 0) return stop_or_flush(stop);
  const jint result = configure_or_start(vm, text);
  if (result != JNI_OK && std::strchr(text, '=') == nullptr)
    say(R"(jcmd cuts options at the first =, unless they have quotes of their own: '"cpu=10ms"')");
  return result;
}

// The recording has ended with the JVM. This reports a write that failed.
JNIEXPORT void JNICALL Agent_OnUnload(JavaVM* /*vm*/) {
  outcome_of(jfr_recorder_close(idle_recorder.exchange(nullptr)));
}

// NOLINTEND(readability-identifier-naming, readability-non-const-parameter)

/* Written against release 0.1.0; never edit it. A JVMTI agent that calls every function of jvm.h
 * when the JVM has started, and prints what they return. */
#include <stdio.h>

#include <jfr/jvm.h>

#define SHOW(call) printf("%s: %d\n", #call, (int)(call))

static jfr_recorder* recorder;

static void JNICALL on_start(jvmtiEnv* jvmti, JNIEnv* jni, jthread thread) {
  (void)jni;
  SHOW(jfr_jvm_is_exact());
  SHOW(jfr_jvm_exclude(thread, true));
  SHOW(jfr_jvm_request_stack_trace(jvmti, NULL, NULL, 1));
  SHOW(jfr_jvm_exclude(NULL, false));
  SHOW(jfr_jvm_request_stack_trace(jvmti, NULL, NULL, 2));
  SHOW(jfr_recorder_flush(recorder));
}

JNIEXPORT jint JNICALL Agent_OnLoad(JavaVM* vm, char* options, /* NOLINT(readability-*) */
                                    void* reserved) {
  (void)reserved;
  SHOW(jfr_jvm_open(vm, options, &recorder));
  jvmtiEnv* jvmti = NULL;
  const jvmtiEventCallbacks callbacks = {.VMInit = on_start};
  if ((*vm)->GetEnv(vm, (void**)&jvmti, JVMTI_VERSION_1_2) != JNI_OK) return JNI_ERR;
  (*jvmti)->SetEventCallbacks(jvmti, &callbacks, sizeof callbacks);
  (*jvmti)->SetEventNotificationMode(jvmti, JVMTI_ENABLE, JVMTI_EVENT_VM_INIT, NULL);
  return JNI_OK;
}

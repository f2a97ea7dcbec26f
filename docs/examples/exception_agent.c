/* A JVMTI agent of your own on jfr-jvm. For each exception that is thrown, it records an event and
 * requests the stack, with one number in both. Usage: java -agentpath:exception_agent.so=OPTIONS
 * Afterwards: jfrdump merge --join correlationId app.jfr -o joined.jfr */
#include <stdio.h>

#include <jfr/jvm.h>

static jfr_recorder* recorder;
static jfr_type thrown;
static jlong last_number;

static void JNICALL on_exception(jvmtiEnv* jvmti, JNIEnv* jni, jthread thread, jmethodID method,
                                 jlocation location, jobject exception, jmethodID catcher,
                                 jlocation catch_location) {
  (void)jni, (void)thread, (void)method, (void)location, (void)exception, (void)catch_location;
  const jlong number = __atomic_add_fetch(&last_number, 1, __ATOMIC_RELAXED);
  if (jfr_jvm_request_stack_trace(jvmti, NULL, NULL, number) != JVMTI_ERROR_NONE) return;

  const jfr_value values[] = {jfr_int(number), jfr_int(catcher != NULL)};
  jfr_emit(jfr_jvm_thread(recorder), thrown, JFR_NOW, values, 2);
}

JNIEXPORT jint JNICALL Agent_OnLoad(JavaVM* vm, char* options,
                                    void* reserved) { /* NOLINT(readability-*) */
  static const jfr_field fields[] = {{"correlationId", "long", NULL}, {"caught", "boolean", NULL}};
  (void)reserved;
  if (jfr_jvm_open(vm, options, &recorder) != JFR_OK ||
      jfr_recorder_configure(recorder, "jdk.StackTraceRequest#enabled=true") != JFR_OK ||
      jfr_declare(recorder, "demo.Thrown", NULL, fields, 2, &thrown) != JFR_OK) {
    (void)fprintf(stderr, "%s\n", jfr_last_error());
    return JNI_ERR;
  }

  jvmtiEnv* jvmti = NULL;
  const jvmtiCapabilities capabilities = {.can_generate_exception_events = 1};
  const jvmtiEventCallbacks callbacks = {.Exception = on_exception};
  if ((*vm)->GetEnv(vm, (void**)&jvmti, JVMTI_VERSION_1_2) != JNI_OK) return JNI_ERR;
  (*jvmti)->AddCapabilities(jvmti, &capabilities);
  (*jvmti)->SetEventCallbacks(jvmti, &callbacks, sizeof callbacks);
  (*jvmti)->SetEventNotificationMode(jvmti, JVMTI_ENABLE, JVMTI_EVENT_EXCEPTION, NULL);
  return JNI_OK; /* The recording ends with the JVM. */
}

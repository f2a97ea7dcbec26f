/* An agent on jfr-jvm that emits test.Mark with its thread and its stack: for Marks.java, and in
 * its VMDeath callback. */
#include <stdio.h>

#include <jfr/jvm.h>

static jfr_recorder* recorder;
static jfr_type mark;

static jfr_status emit_mark(jfr_thread* self, jlong number, bool with_stack) {
  jfr_value values[] = {jfr_thread_value(NULL), jfr_null(), jfr_int(number)};
  if (with_stack) values[1] = jfr_current_stack();
  return jfr_emit_blocking(self, mark, JFR_NOW, values, 3);
}

static void JNICALL on_vm_death(jvmtiEnv* jvmti, JNIEnv* jni) {
  (void)jvmti, (void)jni;
  if (emit_mark(jfr_jvm_thread(recorder), -1, false) != JFR_OK) puts(jfr_last_error());
}

/* NOLINTBEGIN(readability-*): the JVM looks for these names */

JNIEXPORT jint JNICALL Java_Marks_mark(JNIEnv* jni, jclass type, jlong number, jboolean by_hand,
                                       jboolean with_stack) {
  (void)jni, (void)type;
  jfr_thread* self = by_hand ? jfr_thread_attach(recorder) : jfr_jvm_thread(recorder);
  const jfr_status status = emit_mark(self, number, with_stack);
  if (by_hand) jfr_thread_detach(self);
  return (jint)status;
}

JNIEXPORT jint JNICALL Agent_OnLoad(JavaVM* vm, char* options, void* reserved) {
  static const jfr_field fields[] = {{"eventThread", "java.lang.Thread", NULL},
                                     {"stackTrace", "jdk.types.StackTrace", NULL},
                                     {"number", "long", NULL}};
  const jvmtiEventCallbacks callbacks = {.VMDeath = on_vm_death};
  jvmtiEnv* jvmti = NULL;
  (void)reserved;
  if (jfr_jvm_open(vm, options, &recorder) != JFR_OK ||
      jfr_declare(recorder, "test.Mark", NULL, fields, 3, &mark) != JFR_OK ||
      (*vm)->GetEnv(vm, (void**)&jvmti, JVMTI_VERSION_1_2) != JNI_OK) {
    puts(jfr_last_error());
    return JNI_ERR;
  }
  (*jvmti)->SetEventCallbacks(jvmti, &callbacks, sizeof callbacks);
  return (jint)(*jvmti)->SetEventNotificationMode(jvmti, JVMTI_ENABLE, JVMTI_EVENT_VM_DEATH, NULL);
}

/* NOLINTEND(readability-*) */

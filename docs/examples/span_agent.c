/* A tracing agent on jfr-jvm, for Spans.java. The CPU samples inside a span have its id, and the
 * end of a span is an event with its stack.
 *
 *   java -agentpath:span_agent.so=filename=app.jfr,cpu=5ms Spans
 *   jfrdump flame --where userData==2 app.jfr */
#include <stdio.h>

#include <jfr/jvm.h>

static jfr_recorder* recorder;
static jfr_type span_type;

/* NOLINTBEGIN(readability-*): the JVM looks for these names */

/* Returns the time at which the span starts. */
JNIEXPORT jlong JNICALL Java_Spans_begin(JNIEnv* jni, jclass type, jlong id) {
  (void)jni, (void)type;
  jfr_thread* self = jfr_jvm_thread(recorder);
  jfr_thread_set_context(self, id);
  return jfr_now(self);
}

JNIEXPORT void JNICALL Java_Spans_end(JNIEnv* jni, jclass type, jlong id, jlong start,
                                      jstring name) {
  (void)type;
  jfr_thread* self = jfr_jvm_thread(recorder);
  jfr_thread_set_context(self, 0);
  if (!jfr_is_enabled(self, span_type)) return;
  const char* text = (*jni)->GetStringUTFChars(jni, name, NULL);
  if (text == NULL) return;
  const jfr_value values[] = {jfr_int(jfr_now(self) - start), jfr_thread_value(NULL),
                              jfr_current_stack(), jfr_int(id), jfr_text(text)};
  jfr_emit(self, span_type, start, values, 5);
  (*jni)->ReleaseStringUTFChars(jni, name, text);
}

JNIEXPORT jint JNICALL Agent_OnLoad(JavaVM* vm, char* options, void* reserved) {
  static const jfr_field fields[] = {{"duration", "long", NULL},
                                     {"eventThread", "java.lang.Thread", NULL},
                                     {"stackTrace", "jdk.types.StackTrace", NULL},
                                     {"spanId", "long", NULL},
                                     {"name", "string", "pooled=true"}};
  (void)reserved;
  if (jfr_jvm_open(vm, options, &recorder) != JFR_OK ||
      jfr_declare(recorder, "demo.Span", "label=Span", fields, 5, &span_type) != JFR_OK) {
    (void)fprintf(stderr, "%s\n", jfr_last_error());
    return JNI_ERR;
  }
  return JNI_OK; /* The recording ends with the JVM. */
}

/* NOLINTEND(readability-*) */

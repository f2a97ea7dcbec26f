/* libjfr-agent.so: the JVM's entry points, over <jfr/jvm.h>. See docs/agent.md. */
#define _POSIX_C_SOURCE 200809L /* NOLINT(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */

#include <stdio.h>
#include <string.h>
#include <strings.h>

#include <jfr/jvm.h>

/* The JVM makes one of these calls at a time, except that it may end during an attach. */
static jfr_recorder* recorder;

static jfr_recorder* take_recorder(void) { return __atomic_exchange_n(&recorder, NULL, __ATOMIC_SEQ_CST); }
static void keep_recorder(jfr_recorder* kept) { __atomic_store_n(&recorder, kept, __ATOMIC_SEQ_CST); }

static void say(const char* message) { (void)fprintf(stderr, "libjfr-agent: %s\n", message); }

static jint outcome_of(jfr_status status) {
  if (status != JFR_OK) say(jfr_last_error());
  return status == JFR_OK ? JNI_OK : JNI_ERR;
}

static jint start(JavaVM* vm, const char* options) {
  jfr_recorder* opened = NULL;
  if (outcome_of(jfr_jvm_open(vm, options, &opened)) != JNI_OK) return JNI_ERR;
  keep_recorder(opened);
  if (!jfr_jvm_is_exact()) say("without AsyncGetCallTrace, every stack is walked later and marked biased");
  return JNI_OK;
}

JNIEXPORT jint JNICALL Agent_OnLoad(JavaVM* vm, char* options, void* reserved) {
  (void)reserved;
  return start(vm, options);
}

/* "stop", "flush", settings for the recording that runs, or else the options of a new one. */
static jint obey(JavaVM* vm, const char* order) {
  jfr_recorder* const known = take_recorder();
  if (strcasecmp(order, "stop") == 0 && known != NULL) return outcome_of(jfr_recorder_close(known));
  const bool flush = strcasecmp(order, "flush") == 0;
  if (known != NULL && jfr_recorder_configure(known, "") == JFR_OK) {
    const jint result = outcome_of(flush ? jfr_recorder_flush(known) : jfr_recorder_configure(known, order));
    if (result != JNI_OK && !flush) say("a recording is running; to start another, give the option stop first");
    keep_recorder(known);
    return result;
  }
  (void)outcome_of(jfr_recorder_close(known)); /* Its duration is over. */
  if (!flush && strcasecmp(order, "stop") != 0) return start(vm, order);
  say("no recording is running");
  return JNI_ERR;
}

JNIEXPORT jint JNICALL Agent_OnAttach(JavaVM* vm, char* options, void* reserved) {
  (void)reserved;
  const char* const order = options == NULL ? "" : options;
  const jint result = obey(vm, order);
  const bool is_word = strcasecmp(order, "stop") == 0 || strcasecmp(order, "flush") == 0;
  if (result != JNI_OK && !is_word && strchr(order, '=') == NULL)
    say("jcmd cuts options at the first =, unless they have quotes of their own: '\"cpu=10ms\"'");
  return result;
}

/* The recording has ended with the JVM; this reports a write that failed. */
JNIEXPORT void JNICALL Agent_OnUnload(JavaVM* vm) {
  (void)vm;
  (void)outcome_of(jfr_recorder_close(take_recorder()));
}

/* Stack-trace requests on a stock HotSpot JVM, for JVMTI agents. C99; link with `jfr-jvm`.
 * The classes of the functions are those of recorder.h. See docs/agent.md. */
#ifndef JFR_JVM_H
#define JFR_JVM_H

#include <jvmti.h>

#include <jfr/recorder.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Starts a recording of this JVM, on a JVMTI environment of its own. Up to four may run at once.
 * Call it in Agent_OnLoad or Agent_OnAttach, before you get your own environment, so that it hears
 * of each thread before you do. If it fails, it leaves nothing behind.
 *
 * The recording ends after the VMDeath callbacks of all agents, after its `duration`, or when you
 * stop it. The handle is yours until you close it. Thread-safe. */
JFR_API jfr_status jfr_jvm_open(JavaVM* vm, const char* options, jfr_recorder** recorder);

/* Returns the calling Java thread's handle, to emit through and to set the context of. It is null
 * on any other thread, in a ThreadEnd callback, and once the recording has ended. Events through it
 * may have up to 16 KiB. Do not detach it, and do not keep it, since a virtual thread moves between
 * carriers. Signal-safe. */
JFR_API jfr_thread* jfr_jvm_thread(const jfr_recorder* recorder);

/* Whether the running recordings take stacks inside the request. If not, stacks are `biased`.
 * Signal-safe. */
JFR_API bool jfr_jvm_is_exact(void);

/* Null if the newest recording walks stacks with libjfr's own walker. Otherwise a sentence for the
 * user, which says what is used in its place and why. The walker's self-check runs at VM init, so
 * after a start in Agent_OnLoad, ask again then. The text is never freed. Signal-safe. */
JFR_API const char* jfr_jvm_fallback(void);

/* OpenJDK's draft com.sun.hotspot.functions.RequestStackTrace. `env` is not used. The request goes
 * to every running recording.
 *
 *   thread   ucontext
 *   null     null or the handler's    The calling thread. Signal-safe.
 *   another  captured while you hold  Signal-safe.
 *            that thread suspended
 *   another  null                     It calls the JVM, so it is for Java threads that are in no
 *                                     handler and hold no thread suspended.
 *
 * It returns JVMTI_ERROR_NONE; JVMTI_ERROR_INVALID_THREAD; or JVMTI_ERROR_NOT_AVAILABLE if there is
 * no recording, the event is disabled or the thread is excluded. */
JFR_API jvmtiError JNICALL jfr_jvm_request_stack_trace(jvmtiEnv* env, jthread thread,
                                                       void* ucontext, jlong user_data);

/* As jfr_thread_exclude in every running recording, for a platform thread; null is the caller. For
 * Java threads. Thread-safe. */
JFR_API jfr_status jfr_jvm_exclude(jthread thread, bool excluded);

#ifdef __cplusplus
}
#endif

#endif

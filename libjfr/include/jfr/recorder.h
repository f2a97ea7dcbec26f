/* The recorder: many threads and signal handlers write one recording. C99; link with `jfr`.
 *
 * The comment of each function puts it in one of three safety classes:
 *   signal-safe  It does not allocate, lock, wait or use thread-local storage, and preserves errno.
 *   thread-safe  Any thread may call it, but no signal handler. It may wait for the output.
 *   lifecycle    As thread-safe, but no other call on the same handle may run or follow.
 *
 * Nothing here prints, throws or aborts. The options are listed in docs/recorder.md. */
#ifndef JFR_RECORDER_H
#define JFR_RECORDER_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include <jfr/version.h>

#ifdef __cplusplus
extern "C" {
#endif

/* NOLINTBEGIN(modernize-*, performance-enum-size): this is C */

/* Later releases may add statuses. */
typedef enum jfr_status {
  JFR_OK = 0,
  JFR_INVALID_ARGUMENT = 1,
  JFR_IO = 2,
  JFR_INVALID_SCHEMA = 3,
  JFR_INVALID_VALUE = 4,
  JFR_NOT_A_RECORDING = 5,
  JFR_UNSUPPORTED = 6, /* The recording has another version, or lacks what was asked for. */
  JFR_DAMAGED = 7,     /* A part of a recording could not be read. */
  JFR_LIMIT = 8,
  JFR_NO_RESOURCES = 9,    /* The system refused memory, a thread, a timer or a signal. */
  JFR_DROPPED = 32,        /* There was no room for the event. */
  JFR_INVALID_THREAD = 33, /* The thread's handle is null. */
  JFR_NOT_AVAILABLE = 34   /* No recording, an excluded thread, or the settings leave it out. */
} jfr_status;

/* Returns the message of the calling thread's last failed call. Every function that is not
 * signal-safe sets it when it fails, and a success leaves it alone. The text is valid until the
 * thread's next failure. Thread-safe. */
JFR_API const char* jfr_last_error(void);

/* ---- The recording ---- */

typedef struct jfr_recorder jfr_recorder;

/* Starts a recording with options such as "filename=app.jfr,settings=profile". If that fails, no
 * new file is left behind and an existing file is unchanged. Thread-safe. */
JFR_API jfr_status jfr_recorder_open(const char* options, jfr_recorder** recorder);

/* Receives each finished chunk, on the recorder's flusher thread. The chunks, joined in order, are
 * the recording. If it returns anything but 0, the chunk's events are counted as lost. */
typedef int (*jfr_chunk_callback)(void* context, const uint8_t* chunk, size_t size);
/* As jfr_recorder_open, with a callback in place of a filename or a repository. Thread-safe. */
JFR_API jfr_status jfr_recorder_open_callback(const char* options, jfr_chunk_callback callback,
                                              void* context, jfr_recorder** recorder);

/* A clock of your own, so that a test gets the same times in every run. */
typedef struct jfr_clock {
  size_t size; /* sizeof(jfr_clock) */
  /* Returns the nanoseconds since `origin_nanos`. Any thread or signal handler may call it at any
   * time, until the recorder is closed and its threads are detached. */
  int64_t (*now)(void* context);
  void* context;
  int64_t origin_nanos; /* Since 1970-01-01T00:00:00Z. */
} jfr_clock;
/* As jfr_recorder_open, with all times from that clock, and in the time zone UTC. Thread-safe. */
JFR_API jfr_status jfr_recorder_open_with_clock(const char* options, const jfr_clock* clock,
                                                jfr_recorder** recorder);

/* Changes the options `settings`, `cpu`, `wall` or `EVENT#SETTING` while recording. If any of them
 * is refused, nothing changes. Thread-safe. */
JFR_API jfr_status jfr_recorder_configure(jfr_recorder* recorder, const char* options);

/* Writes all earlier events and requests to the output. It fails if any write has failed since the
 * previous call. Thread-safe. */
JFR_API jfr_status jfr_recorder_flush(jfr_recorder* recorder);

/* Waits for emits and requests that are in progress, writes what is pending and ends the recording.
 * It fails if any write of the recording has failed. Thread-safe. */
JFR_API jfr_status jfr_recorder_stop(jfr_recorder* recorder);

/* Stops and frees the recorder, whatever the result. The handles of threads stay valid until they
 * are detached, so signals may still arrive. Null is ignored. Lifecycle. */
JFR_API jfr_status jfr_recorder_close(jfr_recorder* recorder);

/* Later releases may add causes. */
typedef enum jfr_loss {
  JFR_LOSS_BUFFER_FULL = 0,
  JFR_LOSS_TOO_LARGE = 1,     /* The event is larger than half of the thread's buffer. */
  JFR_LOSS_NESTED = 2,        /* The emit interrupted three other emits on its thread. */
  JFR_LOSS_INVALID_VALUE = 3, /* The values do not fit the type. */
  JFR_LOSS_WRITE_FAILED = 4,
  JFR_LOSS_THROTTLED = 5,  /* A request or an event exceeded its throttle. */
  JFR_LOSS_QUEUE_FULL = 6, /* A request found its thread's queue full. */
  JFR_LOSS_QUEUE_BUSY = 7, /* A request met another on the same queue. */
  /* A sample of `cpu` or `wall` was due, but its thread got no signal or walks were too slow. */
  JFR_LOSS_SAMPLE_SKIPPED = 8,
  JFR_LOSS_THREAD_REFUSED = 9 /* A thread could not be attached. This counts threads. */
} jfr_loss;

/* Returns how many events or requests have been lost for that cause. Signal-safe. */
JFR_API uint64_t jfr_recorder_lost(const jfr_recorder* recorder, jfr_loss cause);

/* ---- Threads ---- */

typedef struct jfr_thread jfr_thread;

/* Any of the strings may be null. */
typedef struct jfr_thread_info {
  const char* os_name;
  int64_t os_id;
  const char* java_name;
  int64_t java_id;
  const char* group;
  bool is_virtual;
} jfr_thread_info;

/* Allocates the calling thread's buffers and returns its handle, or null on failure. Only this
 * thread and its signal handlers may emit through the handle. Thread-safe. */
JFR_API jfr_thread* jfr_thread_attach(jfr_recorder* recorder);

/* Sets the names and ids that events show for the thread, in place of those that the operating
 * system gave it. Thread-safe. */
JFR_API jfr_status jfr_thread_describe(jfr_thread* thread, const jfr_thread_info* info);

/* Frees the handle. What the thread has emitted or requested is still written. If a thread ends
 * without this call, its buffers are freed later, but not the handle. Null is ignored. Lifecycle.
 */
JFR_API void jfr_thread_detach(jfr_thread* thread);

/* Sets the number, such as a span's id, that the thread's `cpu` and `wall` samples have as their
 * userData from now on. It starts as 0. On a JVM it stays with a virtual thread that sets it. Null
 * is ignored. Signal-safe. */
JFR_API void jfr_thread_set_context(jfr_thread* thread, int64_t context);

/* Returns the current time in the recording's ticks, which are nanoseconds. Signal-safe. */
JFR_API int64_t jfr_now(const jfr_thread* thread);

/* ---- Types ---- */

/* Identifies an event type within one recorder. 0 is never a valid type. */
typedef uint32_t jfr_type;

typedef struct jfr_field {
  const char* name;
  /* A Java primitive, "string", or a built-in or declared type; "long[]" is an array. */
  const char* type;
  /* Null, or some of "label=…,description=…,unit=bytes,unsigned=true,pooled=true". */
  const char* options;
} jfr_field;

/* Declares a type. `options` is null, or some of "label=…,description=…,category=A/B,
 * experimental=true,kind=value". Every event type gets a startTime field automatically. A type with
 * kind=value is a structure for the fields of other types. `type` may be null. Thread-safe. */
JFR_API jfr_status jfr_declare(jfr_recorder* recorder, const char* name, const char* options,
                               const jfr_field* fields, size_t count, jfr_type* type);

/* Finds a built-in or declared event type. Thread-safe. */
JFR_API jfr_status jfr_find_type(jfr_recorder* recorder, const char* name, jfr_type* type);

/* Whether the recording runs and the type is enabled, so that an event's values are worth making.
 * `thread` is the caller's handle, or null. Signal-safe. */
JFR_API bool jfr_is_enabled(jfr_thread* thread, jfr_type type);

/* ---- Events ---- */

typedef enum jfr_frame_kind {
  JFR_FRAME_INTERPRETED = 0,
  JFR_FRAME_COMPILED = 1,
  JFR_FRAME_INLINED = 2,
  JFR_FRAME_NATIVE = 3,
  JFR_FRAME_UNKNOWN = 4 /* A Java frame whose execution mode is unknown. */
} jfr_frame_kind;

/* Any of the strings may be null. */
typedef struct jfr_frame {
  const char* class_name; /* "demo.App" or "demo/App"; a library for native code. */
  const char* method;
  const char* descriptor; /* A JVM method descriptor; null is "()V". */
  const char* class_loader;
  int32_t line; /* -1 if unknown. */
  int32_t bytecode_index;
  int32_t modifiers;
  jfr_frame_kind kind;
} jfr_frame;

typedef enum jfr_value_kind {
  JFR_VALUE_NULL = 0,
  JFR_VALUE_INTEGER = 1,
  JFR_VALUE_REAL = 2,
  JFR_VALUE_TEXT = 3,
  JFR_VALUE_LIST = 4,
  JFR_VALUE_STACK = 5,
  JFR_VALUE_TRUNCATED_STACK = 6,
  JFR_VALUE_THREAD = 7,
  JFR_VALUE_CURRENT_STACK = 8,
  JFR_VALUE_CLASS = 9
} jfr_value_kind;

/* One field's value, made by the functions below. It points at your data, which an emit copies.
 * A pooled field takes its value like any other, and the recorder interns it. */
typedef struct jfr_value {
  jfr_value_kind kind;
  const void* data;
  union {
    int64_t integer;
    double real;
    size_t count;
  } as;
} jfr_value;

/* The functions that make values are all signal-safe. The library also exports each of them, for
 * languages that cannot include this header. */
#ifndef JFR_VALUE_FUNCTION
#define JFR_VALUE_FUNCTION static inline
#endif

JFR_VALUE_FUNCTION jfr_value jfr_value_of(jfr_value_kind kind, const void* data, size_t count) {
  jfr_value value = {kind, data, {0}};
  value.as.count = count;
  return value;
}
/* A null string or constant. */
JFR_VALUE_FUNCTION jfr_value jfr_null(void) { return jfr_value_of(JFR_VALUE_NULL, NULL, 0); }
/* An integer. Boolean and char fields take one too. */
JFR_VALUE_FUNCTION jfr_value jfr_int(int64_t integer) {
  const jfr_value value = {JFR_VALUE_INTEGER, NULL, {integer}};
  return value;
}
JFR_VALUE_FUNCTION jfr_value jfr_real(double real) {
  jfr_value value = {JFR_VALUE_REAL, NULL, {0}};
  value.as.real = real;
  return value;
}
/* UTF-8 text. Malformed bytes become U+FFFD. */
JFR_VALUE_FUNCTION jfr_value jfr_text_n(const char* text, size_t size) {
  return jfr_value_of(JFR_VALUE_TEXT, text, size);
}
JFR_VALUE_FUNCTION jfr_value jfr_text(const char* text) { return jfr_text_n(text, SIZE_MAX); }
/* An array's elements, or a structure's fields in order. */
JFR_VALUE_FUNCTION jfr_value jfr_list(const jfr_value* values, size_t count) {
  return jfr_value_of(JFR_VALUE_LIST, values, count);
}
/* A stack trace, with the innermost frame first. */
JFR_VALUE_FUNCTION jfr_value jfr_stack(const jfr_frame* frames, size_t count, bool truncated) {
  if (truncated) return jfr_value_of(JFR_VALUE_TRUNCATED_STACK, frames, count);
  return jfr_value_of(JFR_VALUE_STACK, frames, count);
}
/* The stack of the function that emits the event. The emit takes raw frames from the recorder's
 * walker, and they are named later. Without a walker the stack is null. */
JFR_VALUE_FUNCTION jfr_value jfr_current_stack(void) {
  return jfr_value_of(JFR_VALUE_CURRENT_STACK, NULL, 0);
}
/* The same for the code that a signal has interrupted. `ucontext` is the handler's ucontext_t. */
JFR_VALUE_FUNCTION jfr_value jfr_interrupted_stack(void* ucontext) {
  return jfr_value_of(JFR_VALUE_CURRENT_STACK, ucontext, 0);
}
/* A class, as "java.lang.String", "java/lang/String", "Ljava/lang/String;" or "[B". */
JFR_VALUE_FUNCTION jfr_value jfr_class(const char* name) {
  return jfr_value_of(JFR_VALUE_CLASS, name, 0);
}
/* A thread. Null stands for the thread that emits the event. */
JFR_VALUE_FUNCTION jfr_value jfr_thread_value(const jfr_thread_info* info) {
  return jfr_value_of(JFR_VALUE_THREAD, info, 0);
}

/* Pass this as the start time to use the time of the emit. */
#define JFR_NOW INT64_MIN

/* Emits an event, with a value for each field after startTime. JFR_DROPPED, JFR_LIMIT (too large)
 * and JFR_INVALID_VALUE are counted as losses. JFR_NOT_AVAILABLE is also the result for an event
 * under its threshold or over its throttle. Signal-safe, also inside another emit. */
JFR_API jfr_status jfr_emit(jfr_thread* thread, jfr_type type, int64_t start_time,
                            const jfr_value* values, size_t count);
/* As jfr_emit, but it waits for room in the buffer, and sets jfr_last_error if it fails. It is not
 * signal-safe. */
JFR_API jfr_status jfr_emit_blocking(jfr_thread* thread, jfr_type type, int64_t start_time,
                                     const jfr_value* values, size_t count);

/* Tests values as an emit does, and records nothing. After JFR_INVALID_VALUE, jfr_last_error names
 * the field and the cause. `thread` is the caller's handle. Thread-safe. */
JFR_API jfr_status jfr_check_values(jfr_thread* thread, jfr_type type, const jfr_value* values,
                                    size_t count);

/* ---- Stack-trace requests ---- */

/* Asks for a jdk.StackTraceRequest event about `thread`, which is the caller or one that the caller
 * holds suspended. `ucontext` is that thread's ucontext_t from a signal handler, or null. JFR_OK
 * means that the request becomes an event or is counted in a lost event. The stack comes from the
 * recorder's walker (<jfr/native.h>, <jfr/jvm.h>, <jfr/walker.h>). Signal-safe. */
JFR_API jfr_status jfr_request_stack_trace(jfr_thread* thread, void* ucontext, int64_t user_data);

/* An excluded thread takes no requests and is not sampled; it can still emit. Thread-safe. */
JFR_API jfr_status jfr_thread_exclude(jfr_thread* thread, bool excluded);

/* NOLINTEND(modernize-*, performance-enum-size) */

#ifdef __cplusplus
}
#endif

#endif

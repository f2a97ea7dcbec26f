/* The two ends of a stack-trace request that you can replace: the walker, which finds the stack,
 * and the consumers, which receive it. C99; link with `jfr`. recorder.h defines the safety classes.
 *
 * A callback on the walker thread may emit, request, declare and flush, but it may not configure or
 * stop the recorder. */
#ifndef JFR_WALKER_H
#define JFR_WALKER_H

#include <jfr/recorder.h>

#ifdef __cplusplus
extern "C" {
#endif

/* NOLINTBEGIN(modernize-*, performance-enum-size): this is C */

enum {
  /* Frames are missing. */
  JFR_STACK_TRUNCATED = 1,
  /* The stack was taken later than the request. When `capture` sets this flag, `resolve` is
   * expected to do the walk, so the walker thread is woken at once. */
  JFR_STACK_BIASED = 2
};

/* ---- Walkers ---- */

/* Opaque to the recorder. The walker sets it in `capture` and reads it in `resolve`. */
typedef struct jfr_raw_frame {
  int32_t position;
  void* method;
} jfr_raw_frame;

typedef struct jfr_capture {
  jfr_raw_frame* frames;
  /* The length of `frames`: 2 * (stackdepth + skipframes) + 128, which leaves room for hidden
   * frames. */
  uint32_t capacity;
  uint32_t count; /* `count`, `flags` and `note` start at 0. */
  uint32_t flags;
  uint64_t note; /* Any value that `capture` wants to pass to `resolve`. */
} jfr_capture;

/* Where a request was made. */
typedef struct jfr_origin {
  void* ucontext;
  /* The return address and the frame pointer of the requesting function, which is on another
   * thread's stack if the request is about another thread. */
  void* caller_pc;
  void* caller_fp;
} jfr_origin;

typedef struct jfr_walk jfr_walk;

/* `capture` and `resolve` are required, and the other callbacks may be null. */
typedef struct jfr_walker {
  void* context;
  /* Stores raw frames. It is called inside the request, so it must be signal-safe. It need not
   * preserve errno. */
  void (*capture)(void* context, void* thread_data, const jfr_origin* origin, jfr_capture* capture);
  /* Names the raw frames and passes them to jfr_walk_frame. It is called later, on the walker
   * thread, when the sampled thread may have ended. It may change the flags. */
  void (*resolve)(void* context, void* thread_data, jfr_capture* capture, jfr_walk* walk);
  /* Called by jfr_thread_attach, on the attaching thread. Its result is that thread's
   * `thread_data`. */
  void* (*attach)(void* context);
  /* Frees `thread_data`. It is called on any thread, after the thread's last request. */
  void (*release)(void* context, void* thread_data);
  /* Called on each walker thread as it starts and as it ends. */
  void (*enter)(void* context);
  void (*leave)(void* context);
  /* Called last, when the recorder stops. */
  void (*destroy)(void* context);
} jfr_walker;

/* Sets the walker. Call it once, before any thread is attached. Without a walker every request is
 * recorded as `failed`. Thread-safe. */
JFR_API jfr_status jfr_recorder_set_walker(jfr_recorder* recorder, const jfr_walker* walker);

/* Adds the next frame, innermost first; call it from `resolve`. A hidden frame counts toward
 * neither `skipframes` nor `stackdepth`. It returns false when no more frames are wanted. */
JFR_API bool jfr_walk_frame(jfr_walk* walk, const jfr_frame* frame, bool hidden);
/* Attributes the request to another thread, such as a virtual thread that runs on the attached one.
 * Call it from `resolve`, before the first frame. */
JFR_API void jfr_walk_thread(jfr_walk* walk, const jfr_thread_info* thread);

/* ---- Consumers ---- */

typedef struct jfr_request {
  int64_t time;
  int64_t user_data;
  const jfr_thread_info* thread;
  jfr_thread* output; /* The walker thread's own handle, to emit through. */
} jfr_request;

/* All callbacks run on the walker thread, and any may be null. A request leads either to `begin`,
 * one or more calls of `frame` and `end`, or to `failure`, or it is counted in `lost`. Pointers are
 * valid only during the call. */
typedef struct jfr_consumer {
  void* context;
  void (*begin)(void* context, const jfr_request* request);
  void (*frame)(void* context, const jfr_frame* frame);
  void (*end)(void* context, const jfr_request* request, uint32_t flags);
  void (*failure)(void* context, const jfr_request* request);
  /* Reports lost requests. In `request`, the time is that of this call and the user data is 0. */
  void (*lost)(void* context, const jfr_request* request, uint64_t count);
} jfr_consumer;

/* Adds a consumer, which takes requests until the recorder stops. A recorder has up to six.
 * Thread-safe. */
JFR_API jfr_status jfr_recorder_add_consumer(jfr_recorder* recorder, const jfr_consumer* consumer,
                                             uint32_t* id);

/* As jfr_request_stack_trace, but the stack goes to the consumer with that id. Signal-safe. */
JFR_API jfr_status jfr_request_for(jfr_thread* thread, uint32_t consumer, void* ucontext,
                                   int64_t user_data);

/* NOLINTEND(modernize-*, performance-enum-size) */

#ifdef __cplusplus
}
#endif

#endif

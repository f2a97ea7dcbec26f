/* The two ends of a stack-trace request that you can replace: the walker, which finds the stack,
 * and the consumers, which receive it. C99; link with `jfr`. The classes are those of recorder.h.
 *
 * A callback on the walker thread may emit, request, declare and flush, but not configure or stop
 * the recorder. */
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
  /* The stack is not that of the request's moment. From `capture` it also means that `resolve` is
   * going to do the walk, so the walker thread is woken at once. */
  JFR_STACK_BIASED = 2
};

/* ---- Walkers ---- */

/* It means what its walker likes. */
typedef struct jfr_raw_frame {
  int32_t position;
  void* method;
} jfr_raw_frame;

typedef struct jfr_capture {
  jfr_raw_frame* frames;
  uint32_t capacity; /* Twice what can be shown or skipped, and 128: room for hidden frames. */
  uint32_t count;    /* These three start at 0. */
  uint32_t flags;
  uint64_t note; /* From `capture` to `resolve`, for the walker's own use. */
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
  /* Inside the request, so it must be signal-safe. It need not keep errno. */
  void (*capture)(void* context, void* thread_data, const jfr_origin* origin, jfr_capture* capture);
  /* Later, on the walker thread: names the frames to jfr_walk_frame. It may change the flags. The
   * thread may have ended by then. */
  void (*resolve)(void* context, void* thread_data, jfr_capture* capture, jfr_walk* walk);
  /* In jfr_thread_attach, on that thread. It gives the thread's data. */
  void* (*attach)(void* context);
  /* On any thread, after the thread's last request. */
  void (*release)(void* context, void* thread_data);
  /* On each walker thread, as it starts and as it ends. */
  void (*enter)(void* context);
  void (*leave)(void* context);
  /* The last call, when the recorder stops. */
  void (*destroy)(void* context);
} jfr_walker;

/* Once, before any thread is attached. Without a walker every request is `failed`. Thread-safe. */
jfr_status jfr_recorder_set_walker(jfr_recorder* recorder, const jfr_walker* walker);

/* For `resolve`: the next frame, innermost first. A hidden one counts toward neither `skipframes`
 * nor `stackdepth`. False when no more are wanted. */
bool jfr_walk_frame(jfr_walk* walk, const jfr_frame* frame, bool hidden);
/* For `resolve`, before the first frame: the request is about this thread, such as a virtual thread
 * on the one that was attached. */
void jfr_walk_thread(jfr_walk* walk, const jfr_thread_info* thread);

/* ---- Consumers ---- */

typedef struct jfr_request {
  int64_t time;
  int64_t user_data;
  const jfr_thread_info* thread;
  jfr_thread* output; /* The walker thread's own handle, to emit through. */
} jfr_request;

/* All are called on the walker thread, and any may be null. A request gives either `begin`, one or
 * more of `frame` and `end`, or `failure`, or it is counted in `lost`. Pointers are good for the
 * call alone. */
typedef struct jfr_consumer {
  void* context;
  void (*begin)(void* context, const jfr_request* request);
  void (*frame)(void* context, const jfr_frame* frame);
  void (*end)(void* context, const jfr_request* request, uint32_t flags);
  void (*failure)(void* context, const jfr_request* request);
  /* Of `request`, the time is that of the call and the user data is 0. */
  void (*lost)(void* context, const jfr_request* request, uint64_t count);
} jfr_consumer;

/* Adds one of up to six, which takes requests until the recorder stops. Thread-safe. */
jfr_status jfr_recorder_add_consumer(jfr_recorder* recorder, const jfr_consumer* consumer,
                                     uint32_t* id);

/* As jfr_request_stack_trace, for that consumer. Signal-safe. */
jfr_status jfr_request_for(jfr_thread* thread, uint32_t consumer, void* ucontext,
                           int64_t user_data);

/* NOLINTEND(modernize-*, performance-enum-size) */

#ifdef __cplusplus
}
#endif

#endif

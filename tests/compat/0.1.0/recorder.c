/* Written against release 0.1.0; never edit it. It calls every function of recorder.h, walker.h and
 * native.h, prints what they return, and records into the file that its argument names. */
#include <stdio.h>
#include <string.h>

#include <jfr/native.h>
#include <jfr/recorder.h>
#include <jfr/walker.h>

#define SHOW(call) printf("%s: %d\n", #call, (int)(call))

static const jfr_frame two_frames[] = {
    {"demo.App", "work", "(I)V", "app", 20, 3, 1, JFR_FRAME_COMPILED},
    {"libc.so.6", "start", NULL, NULL, -1, 0, 0, JFR_FRAME_NATIVE}};
static const jfr_thread_info main_thread = {"os-main", 41, "main", 1, "system", false};
static const jfr_thread_info virtual_thread = {NULL, 0, "task", 77, NULL, true};

static void capture(void* context, void* thread_data, const jfr_origin* origin, jfr_capture* out) {
  (void)context, (void)thread_data;
  if (out->capacity < 2 || origin->ucontext != NULL) return;
  for (; out->count < 2; ++out->count) {
    out->frames[out->count].position = (int32_t)out->count + 100;
    out->frames[out->count].method = (void*)&two_frames[out->count];
  }
  out->note = 12345;
}

static void resolve(void* context, void* thread_data, jfr_capture* captured, jfr_walk* walk) {
  if (captured->note != 12345 || thread_data != context) return;
  captured->flags |= JFR_STACK_TRUNCATED;
  jfr_walk_thread(walk, &virtual_thread);
  jfr_walk_frame(walk, &two_frames[1], true);
  for (uint32_t i = 0; i < captured->count; ++i) {
    jfr_frame frame = *(const jfr_frame*)captured->frames[i].method;
    frame.line = captured->frames[i].position;
    if (!jfr_walk_frame(walk, &frame, false)) return;
  }
}

static void* attach(void* context) { return context; }
static void destroy(void* context) { puts((const char*)context); }

static void begin(void* context, const jfr_request* request) {
  printf("%s begins %d on %s\n", (const char*)context, (int)request->user_data,
         request->thread->java_name);
}
static void frame(void* context, const jfr_frame* each) {
  printf("%s has %s:%d of kind %d\n", (const char*)context, each->method, each->line, each->kind);
}
static void end(void* context, const jfr_request* request, uint32_t flags) {
  printf("%s ends with flags %u and output %d\n", (const char*)context, flags,
         request->output != NULL);
}

static void emit_events(jfr_recorder* recorder, jfr_thread* self) {
  static const jfr_field point[] = {{"x", "int", NULL}, {"y", "double", NULL}};
  static const jfr_field fields[] = {{"eventThread", "java.lang.Thread", NULL},
                                     {"stackTrace", "jdk.types.StackTrace", NULL},
                                     {"sql", "string", "label=Statement,pooled=true"},
                                     {"size", "long", "unit=bytes,unsigned=true"},
                                     {"cached", "boolean", NULL},
                                     {"rows", "int[]", NULL},
                                     {"place", "db.Point", NULL}};
  jfr_type query = 0;
  jfr_type found = 0;
  SHOW(jfr_declare(recorder, "db.Point", "kind=value", point, 2, NULL));
  SHOW(jfr_declare(recorder, "db.Query", "label=Query,category=A/B", fields, 7, &query));
  SHOW(jfr_find_type(recorder, "db.Query", &found));
  SHOW(found == query);
  SHOW(jfr_find_type(recorder, "db.Missing", &found));

  const jfr_value rows[] = {jfr_int(1), jfr_int(-2)};
  const jfr_value place[] = {jfr_int(3), jfr_real(0.5)};
  jfr_value values[] = {jfr_thread_value(NULL), jfr_stack(two_frames, 2, false),
                        jfr_text("SELECT é"),   jfr_int(4096),
                        jfr_int(true),          jfr_list(rows, 2),
                        jfr_list(place, 2)};
  SHOW(jfr_emit(self, query, JFR_NOW, values, 7));
  values[0] = jfr_thread_value(&virtual_thread);
  values[1] = jfr_stack(two_frames, 1, true);
  values[2] = jfr_text_n("cut here", 3);
  SHOW(jfr_emit_blocking(self, query, jfr_now(self), values, 7));
  values[1] = values[2] = jfr_null();
  SHOW(jfr_emit(self, query, JFR_NOW, values, 7));
  SHOW(jfr_emit(self, query, JFR_NOW, values, 2));
  SHOW(jfr_emit(NULL, query, JFR_NOW, values, 7));
  SHOW(jfr_recorder_lost(recorder, JFR_LOSS_INVALID_VALUE));
}

static void request_stacks(jfr_recorder* recorder, jfr_thread* self) {
  const jfr_consumer consumer = {"the consumer", begin, frame, end, NULL, NULL};
  uint32_t id = 0;
  SHOW(jfr_request_stack_trace(self, NULL, 1));
  SHOW(jfr_recorder_configure(recorder, "jdk.StackTraceRequest#enabled=true"));
  SHOW(jfr_request_stack_trace(self, NULL, 2));
  SHOW(jfr_recorder_add_consumer(recorder, &consumer, &id));
  const jfr_status requested = jfr_request_for(self, id, NULL, 3);
  SHOW(jfr_recorder_flush(recorder));
  SHOW(requested);
  SHOW(jfr_thread_exclude(self, true));
  SHOW(jfr_request_stack_trace(self, NULL, 4));
}

static int count_chunk(void* context, const uint8_t* chunk, size_t size) {
  *(int*)context += size > 4 && memcmp(chunk, "FLR", 4) == 0;
  return 0;
}

static void record_to_a_callback(void) {
  int chunks = 0;
  jfr_recorder* recorder = NULL;
  SHOW(jfr_recorder_open_callback("settings=profile", count_chunk, &chunks, &recorder));
  SHOW(jfr_native_install(recorder));
  jfr_thread* self = jfr_thread_attach(recorder);
  SHOW(jfr_request_stack_trace(self, NULL, 5));
  jfr_thread_detach(self);
  SHOW(jfr_recorder_close(recorder));
  SHOW(chunks);
}

int main(int argc, char** argv) {
  char options[4096];
  (void)snprintf(options, sizeof options, "filename='%s',stackdepth=8", argv[argc - 1]);
  jfr_recorder* recorder = NULL;
  SHOW(jfr_recorder_open("unheard=of", &recorder));
  SHOW(strstr(jfr_last_error(), "unheard") != NULL);
  SHOW(jfr_recorder_open(options, &recorder));
  const jfr_walker walker = {
      "the walker is destroyed", capture, resolve, attach, NULL, NULL, NULL, destroy};
  SHOW(jfr_recorder_set_walker(recorder, &walker));
  jfr_thread* self = jfr_thread_attach(recorder);
  SHOW(jfr_thread_describe(self, &main_thread));
  emit_events(recorder, self);
  SHOW(jfr_recorder_flush(recorder));
  request_stacks(recorder, self);
  SHOW(jfr_recorder_stop(recorder));
  SHOW(jfr_request_stack_trace(self, NULL, 6));
  jfr_thread_detach(self);
  SHOW(jfr_recorder_close(recorder));
  record_to_a_callback();
  return 0;
}

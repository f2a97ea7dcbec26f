/* Records events of a type of its own from four threads. Usage: record_events OPTIONS */
#include <pthread.h>
#include <stdio.h>

#include <jfr/recorder.h>

enum { kThreads = 4, kQueries = 1000 };

static jfr_recorder* recorder;
static jfr_type query;

static void* serve(void* unused) {
  jfr_thread* self = jfr_thread_attach(recorder);
  for (int rows = 0; rows < kQueries; ++rows) {
    const int64_t start = jfr_now(self);
    const jfr_value values[] = {jfr_int(jfr_now(self) - start), jfr_thread_value(NULL),
                                jfr_text("SELECT 1"), jfr_int(rows)};
    jfr_emit_blocking(self, query, start, values, 4); /* In a signal handler: jfr_emit. */
  }
  jfr_thread_detach(self);
  return unused;
}

static int fail(void) {
  (void)fprintf(stderr, "%s\n", jfr_last_error());
  return 1;
}

int main(int argc, char** argv) {
  static const jfr_field fields[] = {{"duration", "long", NULL},
                                     {"eventThread", "java.lang.Thread", NULL},
                                     {"sql", "string", "label=Statement,pooled=true"},
                                     {"rows", "int", NULL}};
  if (jfr_recorder_open(argc > 1 ? argv[1] : "filename=queries.jfr", &recorder) != JFR_OK ||
      jfr_declare(recorder, "db.Query", "label=Query,category=Database", fields, 4, &query) !=
          JFR_OK) {
    return fail();
  }
  pthread_t threads[kThreads];
  int started = 0;
  while (started < kThreads && pthread_create(&threads[started], NULL, serve, NULL) == 0) ++started;
  while (started > 0) pthread_join(threads[--started], NULL);
  return jfr_recorder_close(recorder) == JFR_OK ? 0 : fail();
}

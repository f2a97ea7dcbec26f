/* Adds up the durations of an event type, from an Arrow stream. Usage: sum_durations TYPE FILE...
 */
#include <inttypes.h>
#include <stdio.h>

#include <jfr/arrow.h>

static int fail(const char* message) {
  (void)fprintf(stderr, "%s\n", message);
  return 1;
}

int main(int argc, char** argv) {
  if (argc < 3) return fail("usage: sum_durations TYPE FILE...");
  jfr_reader* reader = NULL;
  if (jfr_reader_open((const char* const*)argv + 2, NULL, NULL, NULL, &reader) != JFR_OK)
    return fail(jfr_last_error());
  const char* const options[] = {"column=duration", "where=duration>0ns", NULL};
  struct ArrowArrayStream stream;
  const jfr_status status = jfr_reader_events(reader, argv[1], options, &stream);
  jfr_reader_close(reader);
  if (status != JFR_OK) return fail(jfr_last_error());

  int64_t sum = 0;
  int error = 0;
  struct ArrowArray batch;
  while ((error = stream.get_next(&stream, &batch)) == 0 && batch.release != NULL) {
    const int64_t* nanos = batch.children[0]->buffers[1]; /* the filter lets no null through */
    for (int64_t row = 0; row < batch.length; ++row) sum += nanos[row];
    batch.release(&batch);
  }
  printf("%" PRId64 " ns\n", sum);
  const int exit_code = error == 0 ? 0 : fail(stream.get_last_error(&stream));
  stream.release(&stream);
  return exit_code;
}

/* Takes all columns of a recording's commonest event from an Arrow stream, and drops them. It fails
 * unless it gets a row for each event. Usage: drain-stream FILE */
#include <stdio.h>

#include <jfr/arrow.h>

int main(int argc, char** argv) {
  jfr_reader* reader = NULL;
  if (argc != 2 ||
      jfr_reader_open((const char* const*)argv + 1, NULL, NULL, NULL, &reader) != JFR_OK)
    return 1;
  const char* commonest = NULL;
  const char* type = NULL;
  uint64_t most = 0;
  uint64_t events = 0;
  for (size_t i = 0; (type = jfr_reader_type(reader, i, &events)) != NULL; ++i) {
    if (events <= most) continue;
    most = events;
    commonest = type;
  }
  struct ArrowArrayStream stream;
  if (jfr_reader_events(reader, commonest, NULL, &stream) != JFR_OK) return 1;
  uint64_t rows = 0;
  struct ArrowArray batch;
  while (stream.get_next(&stream, &batch) == 0 && batch.release != NULL) {
    rows += (uint64_t)batch.length;
    batch.release(&batch);
  }
  stream.release(&stream);
  jfr_reader_close(reader);
  return rows == most ? 0 : 1;
}

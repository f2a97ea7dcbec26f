/* Reads recordings as Arrow streams. C99; link with `jfr-read`. See docs/arrow.md.
 *
 * Every function is thread-safe, and sets jfr_last_error() when it fails. A list of options is a
 * null-terminated array of texts such as "where=duration>10ms", or null for none. */
#ifndef JFR_ARROW_H
#define JFR_ARROW_H

#include <stddef.h>
#include <stdint.h>

#include <jfr/recorder.h>

#ifdef __cplusplus
extern "C" {
#endif

/* NOLINTBEGIN(modernize-*, cppcoreguidelines-macro-*, performance-enum-size): this is C */

/* These structures and their guards are the ABI that Apache Arrow specifies as its "C data
 * interface" and "C stream interface", so Arrow's own headers may be included as well. */
#ifndef ARROW_C_DATA_INTERFACE
#define ARROW_C_DATA_INTERFACE

#define ARROW_FLAG_DICTIONARY_ORDERED 1
#define ARROW_FLAG_NULLABLE 2
#define ARROW_FLAG_MAP_KEYS_SORTED 4

struct ArrowSchema {
  const char* format;
  const char* name;
  const char* metadata;
  int64_t flags;
  int64_t n_children;
  struct ArrowSchema** children;
  struct ArrowSchema* dictionary;
  void (*release)(struct ArrowSchema*);
  void* private_data;
};

struct ArrowArray {
  int64_t length;
  int64_t null_count;
  int64_t offset;
  int64_t n_buffers;
  int64_t n_children;
  const void** buffers;
  struct ArrowArray** children;
  struct ArrowArray* dictionary;
  void (*release)(struct ArrowArray*);
  void* private_data;
};

#endif

#ifndef ARROW_C_STREAM_INTERFACE
#define ARROW_C_STREAM_INTERFACE

struct ArrowArrayStream {
  int (*get_schema)(struct ArrowArrayStream*, struct ArrowSchema* out);
  int (*get_next)(struct ArrowArrayStream*, struct ArrowArray* out);
  const char* (*get_last_error)(struct ArrowArrayStream*);
  void (*release)(struct ArrowArrayStream*);
  void* private_data;
};

#endif

typedef struct jfr_reader jfr_reader;

/* Receives each damaged place once, with its status, and each notice once, with JFR_OK. It runs
 * inside your call of jfr_reader_open, jfr_part_open or a stream's get_next, so the context must
 * outlive the streams. */
typedef void (*jfr_message_callback)(void* context, jfr_status status, const char* message);
/* Receives bytes that are valid only during the call. */
typedef void (*jfr_bytes_callback)(void* context, const uint8_t* bytes, size_t size);

/* Opens files and folders as one recording, and reads it once to learn its types. `paths` ends with
 * null. `on_message` may be null. The options are "cores", "limit" and "damage". */
JFR_API jfr_status jfr_reader_open(const char* const* paths, const char* const* options,
                                   jfr_message_callback on_message, void* context,
                                   jfr_reader** reader);
/* Its streams stay usable. No other call on the reader may run or follow. It accepts null. */
JFR_API void jfr_reader_close(jfr_reader* reader);

/* Returns the name of an event type, in order of name, or null if `index` is past the last. The
 * name lives as long as the reader. Unless `events` is null, it gets the number of its events. */
JFR_API const char* jfr_reader_type(const jfr_reader* reader, size_t index, uint64_t* events);

/* Makes a stream of the events of a type, which has its full or simple name, in file order. Reading
 * starts at the first get_next. After the last sound event, get_next fails if anything was damaged.
 * The options are "column", "optional-column", "timespans" and the filters. */
JFR_API jfr_status jfr_reader_events(const jfr_reader* reader, const char* type,
                                     const char* const* options, struct ArrowArrayStream* stream);
/* The same for the events' distinct stacks. The options are the filters. */
JFR_API jfr_status jfr_reader_stacks(const jfr_reader* reader, const char* const* options,
                                     struct ArrowArrayStream* stream);

/* Divides what jfr_reader_events would give, or jfr_reader_stacks if `type` is null, into parts of
 * about `size` bytes of one file. Each part is described by bytes for jfr_part_open. */
JFR_API jfr_status jfr_reader_split(const jfr_reader* reader, const char* type,
                                    const char* const* options, uint64_t size,
                                    jfr_bytes_callback on_part, void* context);
/* Makes the stream of a part, in any process that has the same release and sees the same file. */
JFR_API jfr_status jfr_part_open(const uint8_t* part, size_t size, jfr_message_callback on_message,
                                 void* context, struct ArrowArrayStream* stream);

/* Validates a recording, and gives `on_report` the JSON of `jfrdump validate --format json`. An
 * invalid recording is no failure of the call. The options are "strict", "require", "allow",
 * "deny", "schema" with the text of a schema, "cores" and "limit". */
JFR_API jfr_status jfr_validate(const char* path, const char* const* options,
                                jfr_bytes_callback on_report, void* context);

/* NOLINTEND(modernize-*, cppcoreguidelines-macro-*, performance-enum-size) */

#ifdef __cplusplus
}
#endif

#endif

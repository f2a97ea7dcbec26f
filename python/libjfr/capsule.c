/* Makes the PyCapsule in which Python's Arrow libraries take a stream.
 *
 * This is C because a capsule's destructor may run while an exception is being raised, or while the
 * interpreter shuts down, and a ctypes callback is safe in neither case. The three functions of
 * Python are in its stable ABI, so they are declared here and no headers of Python are needed. */
#include <stdlib.h>

#include <jfr/arrow.h>

/* NOLINTBEGIN(readability-identifier-naming) */
void* PyCapsule_New(void* pointer, const char* name, void (*destructor)(void* capsule));
void* PyCapsule_GetPointer(void* capsule, const char* name);
void* PyErr_NoMemory(void);
/* NOLINTEND(readability-identifier-naming) */

static const char capsule_name[] = "arrow_array_stream";

static void free_capsule(void* capsule) {
  struct ArrowArrayStream* stream = PyCapsule_GetPointer(capsule, capsule_name);
  if (stream->release != NULL) stream->release(stream);
  free(stream);
}

/* Returns a capsule that owns an empty stream, for the caller to fill. */
void* jfr_python_capsule(struct ArrowArrayStream** stream) {
  *stream = calloc(1, sizeof **stream);
  if (*stream == NULL) return PyErr_NoMemory();
  void* capsule = PyCapsule_New(*stream, capsule_name, free_capsule);
  if (capsule == NULL) free(*stream);
  return capsule;
}

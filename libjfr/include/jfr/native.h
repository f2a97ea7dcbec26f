/* Stacks of C, C++ and Rust code, by its unwind tables. C99; link with `jfr-native`. */
#ifndef JFR_NATIVE_H
#define JFR_NATIVE_H

#include <jfr/recorder.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Makes this the recorder's walker: once, before any thread is attached. The code needs no frame
 * pointers, and no signal handler is installed. A stack that does not reach its thread's first
 * function is flagged as truncated. Thread-safe. */
JFR_API jfr_status jfr_native_install(jfr_recorder* recorder);

/* Has `cpu` sample every thread of the process, also those that never attach. New threads are found
 * within 50 ms, or a second if there are thousands. Call it after jfr_native_install.
 * Thread-safe. */
JFR_API jfr_status jfr_native_sample_all_threads(jfr_recorder* recorder);

#ifdef __cplusplus
}
#endif

#endif

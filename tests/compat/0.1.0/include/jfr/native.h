/* Stacks of C and C++ code, by frame pointers. C99; link with `jfr-native`. */
#ifndef JFR_NATIVE_H
#define JFR_NATIVE_H

#include <jfr/recorder.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Makes this the recorder's walker: once, before any thread is attached. Compile what is to be
 * profiled with -fno-omit-frame-pointer. Thread-safe. */
jfr_status jfr_native_install(jfr_recorder* recorder);

#ifdef __cplusplus
}
#endif

#endif

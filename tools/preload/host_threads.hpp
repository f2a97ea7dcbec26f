// Keeps the threads of an unmodified program attached to a recorder, and open to its signal.
#pragma once

#include <jfr/recorder.h>

namespace preload {

/// Attaches the calling thread, and from now on each thread that an attached one starts. The
/// recorder must never be closed. `signal` is the one that it samples with. The last of those
/// threads to end calls `stop`, or the recorder's threads would keep the process alive.
void follow_threads(jfr_recorder* recorder, int signal, void (*stop)());
/// Detaches the calling thread, so that the CPU time since its last sample is counted.
void detach_this_thread();

}  // namespace preload

// Keeps an output that hangs from hanging the recorder's end.
#pragma once

#include <cstdint>

#include "recorder/output/destination.hpp"

namespace jfr::detail::output {

/// Returns a destination that passes each call to `direct` on a thread of its own, and waits for
/// it. A write to a full pipe or to a dead file server cannot be cancelled, but in this way the
/// caller can stop waiting. After begin_closing(), the caller gives up once the thread has used no
/// CPU time for 3 seconds, or once it has waited for `most_seconds` in all, where 0 means no such
/// limit. All calls then fail.
///
/// Failures and stalls after the start are told to `options.say`.
Result<Destination> on_output_thread(Destination direct, const config::RecorderOptions& options,
                                     std::int64_t most_seconds);

}  // namespace jfr::detail::output

// The event that holds a recording's name.
#pragma once

#include "recorder/config/options.hpp"
#include "write/chunk_writer.hpp"

namespace jfr::detail::recorder {

/// Writes a jdk.ActiveRecording event, as the JDK does in each chunk, if the recording has a name.
Status write_active_recording(write::ChunkWriter& writer, const config::RecorderOptions& options,
                              std::int64_t start_nanos);

}  // namespace jfr::detail::recorder

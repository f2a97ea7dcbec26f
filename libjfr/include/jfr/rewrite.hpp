// Making recordings out of other things. Link with `jfr-read`.
// Calls on different files and recordings are thread-safe.
#pragma once

#include <string>

#include <jfr/model.hpp>
#include <jfr/reader.hpp>
#include <jfr/result.hpp>

namespace jfr {

/// Writes the events that `jfr2json` prints, as an array or as lines, to a new recording.
/// `events_path` may be compressed, or "-". Built-in types need not be in `schema`.
/// An error names the line of the bad event, and leaves `output_path` as it was.
Status encode_json(const std::string& events_path, const Schema& schema,
                   const std::string& output_path);

/// The schema with which encode_json() takes this recording's events back: the event types that
/// the filter's events and categories select, and the types that they use. It makes one pass.
Schema extract_schema(Recording& recording, const Filter& filter = {});

}  // namespace jfr

#pragma once

#include <functional>
#include <memory>

#include <jfr/writer.hpp>

#include "recorder/config/options.hpp"
#include "write/sink.hpp"

namespace jfr::detail::output {

/// Where a recorder's chunks go.
struct Destination {
  std::unique_ptr<write::Sink> sink;
  /// Whether a flush reaches it. Otherwise only sealed chunks do.
  bool takes_flushes = false;
  /// The last step of a start. Until then, destroying the sink leaves no trace.
  std::function<Status()> publish = [] { return Status(); };
};

/// `callback` may be empty.
Result<Destination> open_destination(const config::RecorderOptions& options,
                                     Writer::ChunkCallback callback);
Result<Destination> open_repository(const config::RecorderOptions& options);

}  // namespace jfr::detail::output

// Where a recorder's chunks go: a file, a pipe, a repository, memory or a callback.
#pragma once

#include <functional>
#include <memory>
#include <string>

#include <jfr/writer.hpp>

#include "recorder/config/options.hpp"
#include "write/sink.hpp"

namespace jfr::detail::output {

struct Destination {
  std::unique_ptr<write::Sink> sink;
  /// Whether the sink writes each flush. Otherwise it writes only finished chunks.
  bool takes_flushes = false;
  /// Makes the output visible, as the last step of starting. Until then, destroying the sink
  /// removes all that it has created.
  std::function<Status()> publish = [] { return Status(); };
  /// Called when the recorder begins to stop, on any thread, perhaps while the sink is in a write.
  /// From then on the sink must not wait without a deadline.
  std::function<void()> begin_closing = [] {};
};

/// `callback` may be empty.
Result<Destination> open_destination(const config::RecorderOptions& options,
                                     Writer::ChunkCallback callback);
/// If the options name no repository, this makes a temporary one for the chunks of `filename`.
Result<Destination> open_repository(const config::RecorderOptions& options);
Result<Destination> open_memory_output(const config::RecorderOptions& options);

/// Tells the user that the output is at `taken`, because another recorder has `wanted`.
void say_other_name(const config::Say& say, const std::string& wanted, const std::string& taken);

}  // namespace jfr::detail::output

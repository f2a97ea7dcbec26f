// The flusher thread's view of the recording.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <memory>

#include "os/fast_clock.hpp"
#include "recorder/config/options.hpp"
#include "recorder/constant_resolver.hpp"
#include "recorder/event_types.hpp"
#include "recorder/output/destination.hpp"
#include "recorder/threads/shared_state.hpp"
#include "write/chunk_writer.hpp"

namespace jfr::detail::recorder {

/// Takes the records that threads have emitted, decides when to flush and when to start a new
/// chunk, and counts every event that is lost. If a write fails, the events that had not reached
/// the destination are lost, and the next write starts a new chunk.
class Journal {
 public:
  Journal(output::Destination destination, const config::RecorderOptions& options,
          const os::FastClock& clock, threads::SharedState& shared);

  Status declare_cpu_sample() { return types_.declare_cpu_sample(); }
  Status declare(const Schema& schema) { return types_.declare(schema); }
  /// Makes a type ready to be emitted. `type` is its name, or a wire::GeneratedType.
  template <class Key>
  Result<jfr_type> event_type(const Key& type) {
    return register_type(types_.find(type));
  }
  /// Enables and disables the event types, and records their settings as jdk.ActiveSetting events.
  void apply(config::Settings settings);

  /// Takes one or more records from the start of `records`, and returns how many bytes it took.
  std::size_t take(base::Bytes records,
                   const std::shared_ptr<const threads::ThreadIdentity>& emitter) noexcept;
  /// Flushes, or ends the chunk, if enough bytes are pending.
  void write_if_large() noexcept;
  /// Flushes, or ends the chunk, if the flush interval or the chunk's maximum age has passed.
  void write_if_due() noexcept;
  /// Returns the nanoseconds until write_if_due() has something to check, or os::kForever.
  std::int64_t time_until_due() const;

  /// Writes the first flush and gives the output its name. It is the last step of starting a
  /// recorder.
  Status publish();
  Status flush();
  Status close();

 private:
  enum class Write : std::uint8_t { flush, seal, close };
  using Counts = std::array<std::uint64_t, threads::kLossCauses>;

  Result<jfr_type> register_type(const Result<const model::Layout*>& type);
  void update_enabled(const model::Layout& type);
  void record_settings(const model::Layout& type);
  template <class Event>
  void record(const Event& event);
  void record_losses();
  bool has_pending_data() const;
  /// Returns false if the event was malformed, and so is lost.
  bool take_one(base::Bytes record, const std::shared_ptr<const threads::ThreadIdentity>& emitter);
  /// Takes the records that need nothing but the key of their thread, and returns their size. This
  /// chunk must have that thread already.
  std::size_t take_run_with_thread(const std::uint8_t* begin, const std::uint8_t* limit);

  void write(Write kind) noexcept;
  /// Runs a step that changes the chunk. If the step fails, it counts the lost events, starts a new
  /// chunk and returns false.
  template <class Step>
  bool attempt(Step step) noexcept;
  void start_chunk() noexcept;

  const os::FastClock& clock_;
  const config::RecorderOptions& options_;
  threads::SharedState& shared_;
  write::Sink& sink_;
  std::function<Status()> publish_;
  const bool takes_flushes_;
  std::uint64_t max_chunk_size_;
  std::int64_t max_chunk_age_;
  const std::int64_t flush_interval_;
  const std::size_t constants_memory_;
  const bool expires_chunks_;

  write::ChunkWriter writer_;
  EventTypes types_;
  ConstantResolver resolver_;
  base::Buffer scratch_;
  config::Settings settings_;

  std::int64_t chunk_start_ = 0;
  std::int64_t last_flush_ = 0;
  // Nothing is written before publish(), or an output that is stuck would hold up the start.
  bool published_ = false;
  bool chunk_has_events_ = false;
  bool chunk_lacks_settings_ = true;    // this chunk still lacks its jdk.ActiveSetting events
  std::uint64_t unwritten_events_ = 0;  // taken from the rings, but not yet at the destination
  Counts losses_recorded_ = {};
  Counts losses_written_ = {};
  bool failed_since_flush_ = false;
  Status last_failure_;
};

}  // namespace jfr::detail::recorder

#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <memory>

#include "os/fast_clock.hpp"
#include "recorder/config/options.hpp"
#include "recorder/constant_resolver.hpp"
#include "recorder/output/destination.hpp"
#include "recorder/threads/shared_state.hpp"
#include "write/chunk_writer.hpp"

namespace jfr::detail::recorder {

/// The recording, as the flusher thread sees it: it takes emitted records, decides when to flush
/// and to rotate, and accounts for every event. A failed write costs the events that the
/// destination lacks; the next write starts a new chunk.
class Journal {
 public:
  Journal(output::Destination destination, const config::RecorderOptions& options,
          const os::FastClock& clock, threads::SharedState& shared);

  Status declare(const Schema& schema);
  Result<jfr_type> event_type(std::string_view name);
  Result<jfr_type> event_type(const wire::GeneratedType& type);
  /// Switches the event types on and off, and records what it did.
  void apply(config::Settings settings);

  /// Takes one or more records from the start of `records`, and returns their size.
  std::size_t take(base::Bytes records,
                   const std::shared_ptr<const threads::ThreadIdentity>& emitter) noexcept;
  /// Writes if enough has come.
  void write_if_large() noexcept;
  /// Writes if it is time to.
  void write_if_due() noexcept;
  /// Nanoseconds until it may be, or kForever.
  std::int64_t time_until_due() const;

  /// The last step of a start.
  Status publish();
  Status flush();
  Status close();

 private:
  enum class Write : std::uint8_t { flush, seal, close };
  using Counts = std::array<std::uint64_t, threads::kLossCauses>;

  Result<jfr_type> admit(const Result<const model::Layout*>& type);
  void switch_type(const model::Layout& type);
  void record_settings(const model::Layout& type);
  template <class Event>
  void record(const Event& event);
  void record_losses();
  bool has_news() const;
  void take_one(base::Bytes record, const std::shared_ptr<const threads::ThreadIdentity>& emitter);

  void write(Write kind) noexcept;
  /// Runs a step that changes the chunk, and recovers from its failure.
  template <class Step>
  bool attempt(Step step) noexcept;
  void start_chunk() noexcept;

  const os::FastClock& clock_;
  threads::SharedState& shared_;
  write::Sink& sink_;
  std::function<Status()> publish_;
  const bool takes_flushes_;
  std::uint64_t max_chunk_size_;
  std::int64_t max_chunk_age_;
  const std::int64_t flush_interval_;
  const std::size_t constants_memory_;
  const bool expires_chunks_;
  const jfr_type type_base_;

  write::ChunkWriter writer_;
  ConstantResolver resolver_;
  base::Buffer scratch_;
  config::Settings settings_;
  /// By id: its records are final as emitted.
  std::array<bool, threads::kMaxRecorderTypes> verbatim_ = {};

  std::int64_t chunk_start_ = 0;
  std::int64_t last_flush_ = 0;
  bool chunk_has_events_ = false;
  bool settings_owed_ = true;         // each chunk has them all
  std::uint64_t events_at_risk_ = 0;  // taken, and not yet at the destination
  Counts losses_recorded_ = {};
  Counts losses_written_ = {};
  bool failed_since_flush_ = false;
  Status last_failure_;
};

}  // namespace jfr::detail::recorder

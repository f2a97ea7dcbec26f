#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <memory>

#include "runtime/constant_resolver.hpp"
#include "runtime/destination.hpp"
#include "runtime/fast_clock.hpp"
#include "runtime/options.hpp"
#include "runtime/switchboard.hpp"
#include "write/chunk_writer.hpp"

namespace jfr::detail {

/// The recording, as the flusher thread sees it: it takes emitted records, decides when to flush
/// and to rotate, and accounts for every event. A failed write costs the events that the
/// destination lacks; the next write starts a new chunk.
class Journal {
 public:
  Journal(Destination destination, const RecorderOptions& options, const FastClock& clock,
          Switchboard& board);

  Status declare(const Schema& schema);
  Result<jfr_type> event_type(std::string_view name);
  Result<jfr_type> event_type(const wire::GeneratedType& type);
  /// Switches the event types on and off, and records what it did.
  void apply(Settings settings);

  /// Takes one or more records from the start of `records`, and returns their size.
  std::size_t take(Bytes records, const std::shared_ptr<const ThreadIdentity>& emitter) noexcept;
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
  using Counts = std::array<std::uint64_t, kLossCauses>;

  Result<jfr_type> admit(const Result<const Layout*>& type);
  void switch_type(const Layout& type);
  void record_settings(const Layout& type);
  template <class Event>
  void record(const Event& event);
  void record_losses();
  bool has_news() const;
  void take_one(Bytes record, const std::shared_ptr<const ThreadIdentity>& emitter);

  void write(Write kind) noexcept;
  /// Runs a step that changes the chunk, and recovers from its failure.
  template <class Step>
  bool attempt(Step step) noexcept;
  void start_chunk() noexcept;

  const FastClock& clock_;
  Switchboard& board_;
  Sink& sink_;
  std::function<Status()> publish_;
  const bool takes_flushes_;
  std::uint64_t max_chunk_size_;
  std::int64_t max_chunk_age_;
  const std::int64_t flush_interval_;
  const std::size_t constants_memory_;
  const bool expires_chunks_;
  const jfr_type type_base_;

  ChunkWriter writer_;
  ConstantResolver resolver_;
  Buffer scratch_;
  Settings settings_;
  /// By id: its records are final as emitted.
  std::array<bool, kMaxRecorderTypes> verbatim_ = {};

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

}  // namespace jfr::detail

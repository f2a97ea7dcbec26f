// Writes a recording from one thread. Link with `jfr`.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <string>
#include <string_view>

#include <jfr/datum.hpp>
#include <jfr/encoding.hpp>
#include <jfr/jdk.hpp>
#include <jfr/model.hpp>
#include <jfr/result.hpp>
#include <jfr/stack.hpp>

namespace jfr {

/// The time base of a recording. Times in events are ticks of this clock.
struct Clock {
  std::int64_t origin_nanos = 0;  ///< The time at `origin_ticks`, since the epoch.
  std::int64_t origin_ticks = 0;
  std::int64_t ticks_per_second = 1'000'000'000;
  /// Returns the current time in ticks. If it is empty, every event needs a start time, and a
  /// chunk's time range is that of its events.
  std::function<std::int64_t()> now = {};

  /// A clock whose ticks are nanoseconds of the monotonic clock, counted from this call.
  /// Thread-safe.
  JFR_API static Clock system();
};

struct WriterOptions {
  Clock clock = Clock::system();
  /// The first event after a chunk has reached this size starts a new one.
  std::size_t max_chunk_size = std::size_t{12} << 20;
  /// The offset from UTC at which `jfr print` shows times, within 18 hours.
  std::int32_t utc_offset_seconds = 0;
};

/// Writes one recording. The same calls with the same clock give the same bytes. A call that is
/// refused for its schema or its values writes nothing, and the writer stays usable. After a
/// failure to write the output, every call fails. No member is thread-safe or signal-safe.
class Writer {
 public:
  /// Receives each finished chunk. Joined in order, they are the recording.
  using ChunkCallback = std::function<Status(std::span<const std::uint8_t> chunk)>;

  /// The file appears, whole, when close() succeeds; until then an existing one is left alone.
  /// A name that ends in ".zst" is compressed, and "-" is standard output.
  JFR_API static Result<Writer> open(const std::string& path, WriterOptions options = {});
  JFR_API static Result<Writer> open(ChunkCallback callback, WriterOptions options = {});

  Writer(const Writer&) = delete;
  Writer& operator=(const Writer&) = delete;
  JFR_API Writer(Writer&& other) noexcept;
  JFR_API Writer& operator=(Writer&& other) noexcept;
  /// Discards the recording unless close() was called.
  JFR_API ~Writer();

  /// Adds types, at any time. Generated and built-in types declare themselves on first use.
  JFR_API Status declare(const Schema& schema);

  /// Writes an event of a type that jfrgen generated.
  template <class Event>
    requires(Encoding<Event>::kEvent)
  Status write(const Event& event) {
    return write_encoded(Encoding<Event>::kType, event.start_time, encode(event));
  }
  /// Writes an event of a declared or built-in type. If it has no startTime, the current time is
  /// used.
  JFR_API Status write(std::string_view type, const Fields& fields);

  /// Interns a value as a constant. Equal values give the same constant, and each chunk gets the
  /// constants that its events use.
  template <class T>
    requires(!Encoding<T>::kEvent)
  Result<Ref<T>> intern(const T& value) {
    const Result<std::uint64_t> key = intern_encoded(Encoding<T>::kType, encode(value));
    if (!key) return key.error();
    return Ref<T>{*key};
  }
  JFR_API Result<Datum> intern(std::string_view type, const Datum& value);
  /// Interns the frames, innermost first, with their methods, classes, packages and loaders.
  JFR_API Result<Ref<jdk::StackTrace>> stack_trace(std::span<const FrameInfo> frames,
                                                   bool truncated = false);
  JFR_API Result<Ref<jdk::Thread>> thread(const ThreadInfo& thread);
  /// Frees every constant. An event that then uses one is refused; intern it again.
  JFR_API void forget_constants();

  /// Ends the current chunk and starts a new one.
  JFR_API Status rotate();
  /// Ends the recording. Later events are refused.
  JFR_API Status close();

 private:
  struct State;
  JFR_API explicit Writer(std::unique_ptr<State> state);

  template <class T>
  std::span<const std::uint8_t> encode(const T& value) {
    std::uint8_t* const begin = scratch(wire::max_size(value));
    return {begin, wire::put(begin, value)};
  }
  JFR_API std::uint8_t* scratch(std::size_t size);
  JFR_API Status write_encoded(const wire::GeneratedType& type, std::int64_t start_time,
                               std::span<const std::uint8_t> other_fields);
  JFR_API Result<std::uint64_t> intern_encoded(const wire::GeneratedType& type,
                                               std::span<const std::uint8_t> value);

  std::unique_ptr<State> state_;
};

}  // namespace jfr

// Reads recordings in formats 1.0, 2.0 and 2.1. Link with `jfr-read`.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <iterator>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include <jfr/result.hpp>
#include <jfr/views.hpp>

namespace jfr {

namespace detail::read {
class RecordingState;
}

/// Selects the events that match every member that is not empty. Patterns may use * and ?.
struct Filter {
  std::vector<std::string> events = {};      ///< Full or simple type names.
  std::vector<std::string> categories = {};  ///< Category names, or their initials.
  std::vector<std::string> threads = {};     ///< Java or OS thread names.
  /// Events that start at `from` or later, and before `to`. A time is an ISO 8601 instant, a time
  /// of day such as "10:21:05" in the recording's zone, or an offset such as "30s" from the
  /// recording's start or "-5m" from its end.
  std::string from = {};
  std::string to = {};
  /// Also selects the events that start before `from` and last beyond it.
  bool overlap = false;
  /// Conditions that must all hold, such as "duration>10ms" or "path~/api/*". A condition is false
  /// for an event that lacks its field.
  std::vector<std::string> where = {};
  /// Events whose stack has a frame that matches one of `frames`, and none that matches one of
  /// `no_frames`. A pattern is tried on "demo.App.work", on "App.work" and on "work".
  std::vector<std::string> frames = {};
  std::vector<std::string> no_frames = {};
};

/// Limits on the memory and output that a recording may cause. The defaults are far above what any
/// real recording needs. A job that exceeds one stops with ErrorCode::limit.
struct Limits {
  /// Bytes of one chunk, which is held in memory.
  std::uint64_t chunk_size = std::uint64_t{4} << 30;
  /// Decompressed bytes for each compressed one, after the first 64 MiB.
  std::uint64_t expansion = 500;
  /// Bytes of one metadata record.
  std::uint64_t metadata_size = std::uint64_t{16} << 20;
  /// Constants in one chunk.
  std::uint64_t constants = 50'000'000;
  /// How deeply structures and constants may nest. Each level uses stack space, so values above
  /// 4,000 count as 4,000.
  std::uint64_t depth = 1000;
  /// Bytes of one event when the constants that it refers to are expanded.
  std::uint64_t event_size = std::uint64_t{64} << 20;
  /// Bytes of output for each byte read, after the first 256 MiB.
  std::uint64_t output_ratio = 100'000;
  /// Bytes of the groups, rows and numbers that views and requirements keep in memory.
  std::uint64_t table_size = std::uint64_t{1} << 30;
};

/// Receives a job's output in pieces, in order. It may be called on any thread, but only once at a
/// time. A piece of text never ends inside a character. A failure ends the job.
using Output = std::function<Status(std::string_view bytes)>;

struct ReadOptions {
  /// How many threads a job over the recording may use; 0 picks one for each core, up to 8.
  unsigned threads = 0;
  /// Called after each chunk, one call at a time, with the number of uncompressed bytes that the
  /// pass has read.
  std::function<void(std::uint64_t bytes)> progress = {};
  Limits limits = {};
  /// Opens the input even if it does not start like a recording. validate() and repair() need this.
  bool any_start = false;
  /// Maps finished, uncompressed files into memory, which is faster than reading them. If such a
  /// file shrinks meanwhile, the process gets SIGBUS.
  bool map_files = false;
};

/// The time from `start` to `end`.
struct TimeSpan {
  Instant start = {};
  Instant end = {};
};

/// A chunk, which is a part of a recording that can be read by itself.
struct ChunkInfo {
  std::string source;        ///< Its file.
  std::uint64_t offset = 0;  ///< Where it starts in that file, uncompressed.
  std::uint64_t size = 0;
  TimeSpan span = {};
  bool finished = true;  ///< False if its producer was still writing it.
};

/// One pass over a recording's events, in file order. Not thread-safe.
class Events {
 public:
  class Iterator {
   public:
    using value_type = Event;
    using difference_type = std::ptrdiff_t;

    const Event& operator*() const { return *events_->current_; }
    const Event* operator->() const { return events_->current_; }
    Iterator& operator++() {
      events_->advance();
      return *this;
    }
    void operator++(int) { ++*this; }
    bool operator==(std::default_sentinel_t /*end*/) const { return events_->current_ == nullptr; }

   private:
    friend class Events;
    Events* events_ = nullptr;
  };

  Events(const Events&) = delete;
  Events& operator=(const Events&) = delete;
  JFR_API Events(Events&& other) noexcept;
  JFR_API Events& operator=(Events&& other) noexcept;
  JFR_API ~Events();

  JFR_API Iterator begin();
  static std::default_sentinel_t end() { return {}; }

 private:
  friend class Recording;
  struct State;
  JFR_API explicit Events(std::unique_ptr<State> state);
  JFR_API void advance();

  std::unique_ptr<State> state_;
  const Event* current_ = nullptr;
};

/// An open recording, which can be read in several passes. A pass delivers what it can read and
/// skips what is damaged, so check status() when it ends. Not thread-safe.
class Recording {
 public:
  /// `path` is a file, which may be compressed with gzip, zip, lz4, xz or zstd; a repository
  /// folder; or "-" for standard input. A pipe allows one pass only.
  JFR_API static Result<Recording> open(const std::string& path, ReadOptions options = {});
  /// Opens several such inputs as one recording. An input that cannot be read becomes one of
  /// problems(). Here and in a folder, the events of a chunk that is repeated count once.
  JFR_API static Result<Recording> open_all(std::span<const std::string> paths,
                                            ReadOptions options = {});
  /// Opens a recording in memory. `bytes`, compressed or not, must outlive the recording and its
  /// passes. Messages use `name` in place of a path.
  JFR_API static Result<Recording> from_memory(std::span<const std::uint8_t> bytes,
                                               std::string name = "recording",
                                               ReadOptions options = {});

  Recording(const Recording&) = delete;
  Recording& operator=(const Recording&) = delete;
  Recording(Recording&&) noexcept = default;
  Recording& operator=(Recording&&) noexcept = default;
  ~Recording() = default;

  JFR_API Events events(const Filter& filter = {});
  Events events(std::string_view type) { return events(Filter{.events = {std::string(type)}}); }

  /// Each of these three makes a pass that decodes no event. A pipe is first copied to a temporary
  /// file, so that other passes can follow. types() has each distinct declaration once, and
  /// time_span() has nothing if no chunk can be read.
  JFR_API Schema types();
  JFR_API std::vector<ChunkInfo> chunks();
  JFR_API std::optional<TimeSpan> time_span();

  /// The first of problems(), if there is one.
  JFR_API Status status() const;
  /// What the passes so far could not read, in file order; at most the first 100. A bad filter
  /// counts only until the next pass starts.
  JFR_API std::vector<Error> problems() const;
  /// What the passes so far have to tell that is no failure, such as a repeated chunk, a name in a
  /// filter that matches nothing, or the reason why no event passed. At most the first 100.
  JFR_API std::vector<std::string> notices() const;

 private:
  friend class detail::read::RecordingState;
  explicit Recording(std::shared_ptr<detail::read::RecordingState> state)
      : state_(std::move(state)) {}

  std::shared_ptr<detail::read::RecordingState> state_;
};

}  // namespace jfr

// Tells where one run of a producer ends and another begins, in a series of chunks.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "read/chunk.hpp"

namespace jfr::detail::read {

/// A new run begins after a chunk that is marked as the last, where the clock changes, and where a
/// file does not start when the file before it ended. A profiler's chunk that lies in one file with
/// the JVM's, and covers the same time on a clock of its own, belongs to the JVM's run.
class RunTracker {
 public:
  /// Whether the chunk is of another run than the one before. It must be given each chunk once, in
  /// order. The answer for the first chunk is false.
  bool begins_another(const Chunk& chunk) {
    const bool another = previous_ && !continues(*previous_, chunk);
    previous_ = {chunk.header(), chunk.clock(), chunk.place().file, is_from_a_jvm(chunk)};
    return another;
  }

 private:
  struct Previous {
    format::ChunkHeader header;
    format::TickClock clock;
    std::string file;
    bool from_a_jvm;
  };

  static bool is_from_a_jvm(const Chunk& chunk) {
    return chunk.plans().types().find("jdk.GarbageCollection") != nullptr;
  }

  // A JVM's ticks drift from its wall clock, so equal times are only nearly equal.
  static bool near(std::int64_t a, std::int64_t b) {
    const std::int64_t distance = format::wrapping_sub(a, b);
    return distance > -base::kNanosPerSecond && distance < base::kNanosPerSecond;
  }

  static bool continues(const Previous& previous, const Chunk& chunk) {
    const format::ChunkHeader& before = previous.header;
    const format::ChunkHeader& header = chunk.header();
    const std::int64_t end = format::wrapping_add(before.start_nanos, before.duration_nanos);
    if ((before.flags & format::ChunkHeader::kLastChunk) != 0) return false;
    const bool same_file = previous.file == chunk.place().file;
    if (same_file && previous.from_a_jvm != is_from_a_jvm(chunk) && header.start_nanos < end &&
        before.start_nanos < chunk.end_nanos())
      return true;
    return before.ticks_per_second == header.ticks_per_second &&
           near(previous.clock.time(header.start_ticks), header.start_nanos) &&
           (same_file || chunk.repeats_a_part() || near(end, header.start_nanos));
  }

  std::optional<Previous> previous_;
};

}  // namespace jfr::detail::read

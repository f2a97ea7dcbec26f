// Gives the reader the usable chunks of a recording, and logs the problems of all the others.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>

#include <jfr/result.hpp>

#include "read/chunk.hpp"
#include "read/chunk_cutter.hpp"
#include "read/plan_cache.hpp"
#include "read/problem_log.hpp"
#include "read/repeated_chunks.hpp"

namespace jfr::detail::read {

/// After damage, the stream goes on at the next chunk that can be found.
class ChunkStream {
 public:
  /// With `repeats`, next() leaves out what repeats an earlier chunk, and logs a notice of that.
  ChunkStream(NextPart next_part, std::shared_ptr<ProblemLog> log, ReadOptions options,
              std::shared_ptr<RepeatedChunks> repeats = nullptr);

  /// Continues the chunk numbers and the positions of an earlier reader. Call it before next().
  void continue_after(std::size_t chunks, std::uint64_t position) {
    cutter_.continue_after(chunks, position);
    any_flushed_ = chunks > 0;
  }

  /// Has next() leave out that many bytes of its first chunk's records, which were read elsewhere.
  void skip_repeated(std::uint64_t size) { known_repeat_ = size; }

  /// The next chunk that is whole and has its types, or null at the end.
  ChunkPtr next();
  /// The next chunk, even if it is cut short or its metadata cannot be read.
  std::shared_ptr<Chunk> next_in_any_state();

 private:
  std::shared_ptr<Chunk> make_chunk(Piece piece);
  bool has_new_records(Chunk& chunk);
  void report_header(const Piece& piece);
  void report(const ChunkPlace& place, std::uint64_t distance, const std::string& text,
              ErrorCode code = ErrorCode::damaged);

  ChunkCutter cutter_;
  std::shared_ptr<ProblemLog> log_;
  PlanCache plans_;
  std::shared_ptr<RepeatedChunks> repeats_;
  std::uint64_t known_repeat_ = 0;
  std::size_t repeat_count_ = 0;
  ChunkPlace first_repeat_;
  // Junk is no problem of its own if it is the rest of a chunk that is unfinished or was reported.
  bool expect_junk_ = false;
  // A live chunk without a flush is a problem only if the recording has no flushed chunk.
  std::optional<Error> unflushed_;
  bool any_flushed_ = false;
};

}  // namespace jfr::detail::read

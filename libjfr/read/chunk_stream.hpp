#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>

#include <jfr/result.hpp>

#include "read/chunk.hpp"
#include "read/input.hpp"
#include "read/plan_cache.hpp"
#include "read/problem_log.hpp"

namespace jfr::detail::read {

/// One file of a recording, uncompressed.
struct Part {
  std::string name;
  Input input;

  /// Decompresses `input` unless it starts as a chunk does.
  static Part open(std::string name, Input input, const Limits& limits);
  /// Refuses input that does not start with a chunk in a version that is read.
  Status check_start();
};

/// Where the first thing in `bytes` is that looks like the start of a chunk; npos if nothing does.
std::size_t find_chunk_start(base::Bytes bytes, std::size_t from);
/// Moves there, or to the end.
void skip_to_next_chunk(Input& input);
/// Completes the sentence "the chunk ...", for a version that is not read.
std::string describe_version(const format::ChunkHeader& header);

/// Cuts a recording's files into chunks. It logs what it cannot use, and goes on at the next
/// chunk that it can find.
class ChunkStream {
 public:
  /// Gives each file in turn, then nothing.
  using NextPart = std::function<std::optional<Part>()>;

  ChunkStream(NextPart next_part, std::shared_ptr<ProblemLog> log, ReadOptions options);

  /// Before the first chunk: numbers them, and counts positions, on from those of another reader.
  void continue_after(std::size_t chunks, std::uint64_t position) {
    number_ = chunks;
    any_flushed_ = chunks > 0;
    part_position_ = position;
  }

  /// The next chunk that is whole and has its types; null at the end.
  ChunkPtr next();
  /// The next chunk, in whatever state.
  ChunkPtr next_in_any_state();

 private:
  ChunkPtr read_chunk(Part& part);
  bool accept_header(Part& part, const format::ChunkHeader& header);

  void skip_junk(Part& part);
  void report(const Part& part, std::uint64_t offset, const std::string& text,
              ErrorCode code = ErrorCode::damaged);

  NextPart next_part_;
  std::shared_ptr<ProblemLog> log_;
  ReadOptions options_;
  std::optional<Part> part_;
  std::uint64_t part_position_ = 0;
  std::size_t number_ = 0;
  bool expect_junk_ = false;        // what follows belongs to a chunk that has been dealt with
  std::optional<Error> unflushed_;  // reported only if there is nothing else to read
  bool any_flushed_ = false;

  PlanCache plans_;
};

}  // namespace jfr::detail::read

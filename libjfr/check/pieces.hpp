// A reader goes by a chunk's header. The validator and repair cannot, so they measure each chunk
// by where the next one starts.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>

#include "read/recording_state.hpp"

namespace jfr::detail::check {

struct Piece {
  enum class Kind : std::uint8_t {
    chunk,    ///< With all that follows it, up to the next.
    junk,     ///< Before a file's first chunk; or nothing, in an empty file.
    failure,  ///< The rest of a file, which could not be read.
  };

  Kind kind = Kind::chunk;
  read::ChunkPlace place;
  read::Block block = {};  ///< Of a chunk.
  format::ChunkHeader header = {};
  std::uint64_t size = 0;
  Error failure = {};

  bool has_header() const {
    return size >= format::ChunkHeader::kSize && header.readable_version();
  }
  bool never_flushed() const {
    return header.metadata_offset == 0 && header.checkpoint_offset == 0;
  }
  /// Its first `length` bytes, at least a header's, as a chunk that logs to `log`.
  std::shared_ptr<read::Chunk> as_chunk(std::uint64_t length, std::shared_ptr<read::ProblemLog> log,
                                        const Limits& limits) const;
};

class PieceStream {
 public:
  explicit PieceStream(read::RecordingState& recording)
      : next_part_(recording.parts()), options_(recording.options()), part_(next_part_()) {}

  std::optional<Piece> next();
  bool at_end_of_file() { return !part_ || part_->input.peek(1).empty(); }

 private:
  Piece cut(read::Part& part);
  std::size_t measure(read::Input& input, const format::ChunkHeader& header) const;

  read::ChunkStream::NextPart next_part_;
  ReadOptions options_;
  std::optional<read::Part> part_;
  std::uint64_t part_position_ = 0;
  std::size_t number_ = 0;
  format::ChunkHeader previous_;
};

}  // namespace jfr::detail::check

// Cuts the files of a recording into chunks, and into the bytes between them that are no chunk.
//
// The cutter only finds the pieces. Its users judge them: ChunkStream for the reader, and the
// validator and repair for themselves.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <utility>

#include <jfr/result.hpp>

#include "read/chunk.hpp"
#include "read/input.hpp"

namespace jfr::detail::read {

/// One file of a recording, uncompressed.
struct Part {
  std::string name;
  Input input;
  /// Whether it is the first file of one of several inputs, whose chunks are numbered from 1.
  bool starts_input = false;

  /// Decompresses `input`, unless it starts with a chunk.
  static Part open(std::string name, Input input, const Limits& limits);
  /// Fails unless the input starts with a chunk in a supported version of the format.
  Status check_start();
};

/// Returns each file of a recording in turn, and then nothing.
using NextPart = std::function<std::optional<Part>()>;
/// The NextPart of a recording that has one file, or none.
NextPart single_part(std::optional<Part> part);

/// The offset of the first thing from `from` on that looks like the start of a chunk, or npos.
std::size_t find_chunk_start(base::Bytes bytes, std::size_t from);
/// Completes the sentence "the chunk ...", for a version of the format that is not supported.
std::string describe_version(const format::ChunkHeader& header);

/// Why a header cannot tell where its chunk ends.
enum class HeaderFault : std::uint8_t {
  none,
  cut_short,
  version,
  never_flushed,
  too_small,
  too_large,
};

struct Piece {
  enum class Kind : std::uint8_t {
    chunk,    ///< Bytes that start with the magic number of a chunk.
    junk,     ///< Other bytes, up to the next chunk. An empty file is junk of size 0.
    failure,  ///< Bytes that could not be read, for the reason in `failure`.
  };

  Kind kind = Kind::chunk;
  ChunkPlace place;
  Block block = {};  ///< The bytes of a chunk.
  format::ChunkHeader header = {};
  std::uint64_t size = 0;
  /// Set only under ChunkEnd::header. A chunk with a fault has no block, and the rest of its bytes
  /// come next, as junk.
  HeaderFault fault = HeaderFault::none;
  Error failure = {};

  bool has_header() const {
    return size >= format::ChunkHeader::kSize && header.readable_version();
  }
  /// Makes a chunk of its first `length` bytes, which must include the header.
  std::shared_ptr<Chunk> as_chunk(std::uint64_t length, std::shared_ptr<ProblemLog> log,
                                  const Limits& limits) const;
};

/// What is wrong with the piece's header, of which `header_bytes` are there.
HeaderFault fault_of(const Piece& piece, std::size_t header_bytes, const Limits& limits);

class ChunkCutter {
 public:
  /// How the end of a chunk is found.
  enum class ChunkEnd : std::uint8_t {
    /// By the size in its header. A file that is still being written ends at its last whole chunk.
    header,
    /// By where the next chunk starts, for the validator and repair, which cannot trust a header.
    next_chunk,
  };

  ChunkCutter(NextPart next_part, ReadOptions options, ChunkEnd chunk_end)
      : next_part_(std::move(next_part)),
        options_(std::move(options)),
        chunk_end_(chunk_end),
        part_(next_part_()) {}

  /// Continues the chunk numbers and the positions of an earlier reader. Call it before next().
  void continue_after(std::size_t chunks, std::uint64_t position) {
    number_ = chunks;
    part_position_ = position;
  }

  std::optional<Piece> next();
  /// Whether the current file has no more pieces.
  bool at_end_of_file();
  const Limits& limits() const { return options_.limits; }

 private:
  Piece cut(Part& part);
  void cut_by_header(Input& input, Piece& piece) const;
  void cut_at_next_chunk(Part& part, Piece& piece);
  std::size_t distance_to_next_chunk(Input& input, const format::ChunkHeader& header) const;

  NextPart next_part_;
  ReadOptions options_;
  ChunkEnd chunk_end_;
  std::optional<Part> part_;
  std::uint64_t part_position_ = 0;  // the total size of the files before part_
  std::size_t number_ = 0;
  format::ChunkHeader previous_;
};

}  // namespace jfr::detail::read

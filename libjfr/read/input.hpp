// Buffered input from files, pipes and memory.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>

#include <jfr/result.hpp>

#include "base/buffer.hpp"
#include "base/file.hpp"

namespace jfr::detail::read {

/// A stream of bytes.
class Source {
 public:
  Source() = default;
  Source(const Source&) = delete;
  Source& operator=(const Source&) = delete;
  Source(Source&&) = delete;
  Source& operator=(Source&&) = delete;
  virtual ~Source() = default;

  /// Returns the number of bytes that were read, which is 0 only at the end.
  virtual Result<std::size_t> read(std::uint8_t* into, std::size_t size) = 0;
  /// Whether a recorder was still writing the file when the reading began.
  virtual bool grows() const { return false; }
};

/// Bytes, with the buffer or mapping that keeps them alive. `owner` is null if the caller owns the
/// memory.
struct Block {
  base::Bytes bytes;
  std::shared_ptr<const void> owner = nullptr;
};

/// A window onto memory or a Source. It reads no further than it is asked to look, and its buffer
/// grows only as bytes arrive, so a false size in a header allocates nothing.
class Input {
 public:
  class BufferPool;

  explicit Input(base::Bytes memory) : window_(memory) {}
  /// Starts at `offset` in the block.
  Input(const Block& block, std::size_t offset)
      : window_(block.bytes.subspan(offset)), window_owner_(block.owner), offset_(offset) {}
  /// `offset` is the offset of the source's first byte in its file.
  explicit Input(std::unique_ptr<Source> source, std::uint64_t offset = 0)
      : source_(std::move(source)), offset_(offset) {}

  /// The next `size` bytes, or all that are left. Valid until the next peek() or take().
  base::Bytes peek(std::size_t size);
  /// Moves past bytes that peek() gave.
  void skip(std::size_t size) {
    window_ = window_.subspan(size);
    offset_ += size;
  }
  Block take(std::size_t size);

  /// Lets the inputs of one pass reuse each other's buffers.
  static std::shared_ptr<BufferPool> make_buffer_pool();
  void share_buffers(std::shared_ptr<BufferPool> pool) { pool_ = std::move(pool); }

  std::uint64_t offset() const { return offset_; }
  bool grows() const { return source_ && source_->grows(); }
  /// To peek(), a failure to read looks like the end of the input. This tells the two apart.
  const Status& status() const { return status_; }

 private:
  std::unique_ptr<Source> source_;
  std::shared_ptr<BufferPool> pool_;
  base::Buffer buffer_;
  base::Bytes window_;                        // with a source, this is the unread end of buffer_
  std::shared_ptr<const void> window_owner_;  // only without a source
  std::uint64_t offset_ = 0;
  Status status_;
};

/// An open file, pipe or standard input ("-").
class InputFile {
 public:
  /// `may_map` is as ReadOptions::map_files.
  static Result<InputFile> open(const std::string& path, bool may_map = false);

  /// The name that messages use.
  const std::string& name() const { return name_; }
  int descriptor() const { return file_->descriptor(); }
  bool repeatable() const { return start_.has_value(); }
  /// Reads from `offset` if the file is repeatable, and otherwise from its current position.
  Input input(std::uint64_t offset = 0) const;
  /// Drains `input` into a temporary file, which is repeatable.
  static Result<InputFile> spool(Input& input, std::string name);

 private:
  std::shared_ptr<const base::File> file_;
  std::string name_;
  std::optional<off_t> start_;
  off_t size_ = 0;  // the size when the file was opened
  Block mapping_;   // empty unless the file is mapped
  Status ending_;   // for a spooled copy, how the original input ended
};

}  // namespace jfr::detail::read

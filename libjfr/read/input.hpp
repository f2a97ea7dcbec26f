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

/// Bytes that come in order.
class Source {
 public:
  Source() = default;
  Source(const Source&) = delete;
  Source& operator=(const Source&) = delete;
  Source(Source&&) = delete;
  Source& operator=(Source&&) = delete;
  virtual ~Source() = default;

  /// Gives 0 only at the end.
  virtual Result<std::size_t> read(std::uint8_t* into, std::size_t size) = 0;
  /// Whether a recorder was writing it as the reading began.
  virtual bool grows() const { return false; }
};

/// Bytes, and what keeps them alive unless they are the caller's.
struct Block {
  base::Bytes bytes;
  std::shared_ptr<const base::Buffer> owner = nullptr;
};

/// A window onto memory or a Source. It reads no further than it is asked to look, and grows only
/// as bytes arrive, so a size that a header claims costs nothing.
class Input {
 public:
  explicit Input(base::Bytes memory) : window_(memory) {}
  /// `offset` is that of the source's first byte.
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

  std::uint64_t offset() const { return offset_; }
  bool grows() const { return source_ && source_->grows(); }
  /// A failure to read, which looks like the end until this is asked.
  const Status& status() const { return status_; }

 private:
  class Spares;

  std::unique_ptr<Source> source_;
  std::shared_ptr<Spares> spares_;
  base::Buffer buffer_;
  base::Bytes window_;  // with a source, the end of buffer_
  std::uint64_t offset_ = 0;
  Status status_;
};

/// An open file, pipe or standard input ("-").
class InputFile {
 public:
  static Result<InputFile> open(const std::string& path);

  /// For messages.
  const std::string& name() const { return name_; }
  int descriptor() const { return file_->descriptor(); }
  bool repeatable() const { return start_.has_value(); }
  /// From that offset if it is repeatable, else from where it is.
  Input input(std::uint64_t offset = 0) const;
  /// Drains `input` into a temporary file, which is repeatable.
  static Result<InputFile> spool(Input& input, std::string name);

 private:
  std::shared_ptr<const base::File> file_;
  std::string name_;
  std::optional<off_t> start_;
  off_t size_ = 0;  // when it was opened
  Status ending_;   // of the input that it is a copy of
};

}  // namespace jfr::detail::read

#pragma once

#include <functional>
#include <utility>

#include <jfr/result.hpp>

#include "base/buffer.hpp"
#include "format/chunk_header.hpp"

namespace jfr::detail::write {

/// Where chunks go.
class Sink {
 public:
  Sink() = default;
  Sink(const Sink&) = delete;
  Sink& operator=(const Sink&) = delete;
  Sink(Sink&&) = delete;
  Sink& operator=(Sink&&) = delete;
  virtual ~Sink() = default;

  /// Appends `records` to the current chunk, which `header` then describes.
  /// After a sealed chunk, the next call starts another.
  virtual Status write(const format::ChunkHeader& header, base::Bytes records, bool sealed) = 0;
  /// Ends the current chunk at its last good write, or drops it if that has left nothing behind.
  virtual void abandon() = 0;
  /// After the last chunk.
  virtual Status finish() { return {}; }
};

/// For destinations that cannot go back to a header: hands over each chunk once it is sealed.
class WholeChunkSink final : public Sink {
 public:
  explicit WholeChunkSink(std::function<Status(base::Bytes)> deliver)
      : deliver_(std::move(deliver)) {}

  Status write(const format::ChunkHeader& header, base::Bytes records, bool sealed) override {
    if (chunk_.empty()) chunk_.fill(format::ChunkHeader::kSize, 0);
    chunk_.append(records);
    if (!sealed) return {};
    std::memcpy(chunk_.data(), header.encode().data(), format::ChunkHeader::kSize);
    Status delivered = deliver_(chunk_.bytes());
    chunk_.clear();
    return delivered;
  }
  void abandon() override { chunk_.clear(); }

 private:
  std::function<Status(base::Bytes)> deliver_;
  base::Buffer chunk_;
};

}  // namespace jfr::detail::write

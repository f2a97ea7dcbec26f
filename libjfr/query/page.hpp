// Collects the text of tables, and passes it on in large pieces.
#pragma once

#include <cstddef>
#include <cstdint>

#include <jfr/reader.hpp>

#include "base/buffer.hpp"
#include "read/output_limit.hpp"

namespace jfr::detail::query {

class Page {
 public:
  /// `read` is the size of the recording, to which the limit "output-ratio" relates.
  Page(const Output& output, const Limits& limits, std::uint64_t read)
      : output_(output), limits_(limits), read_(read) {}

  base::Buffer& out() { return out_; }
  /// Call this after each row. It returns false once the output has failed.
  bool end_row() {
    if (out_.size() >= kPieceSize) flush();
    return static_cast<bool>(status_);
  }
  /// Passes on the rest, and returns the first failure.
  const Status& flush() {
    if (status_) status_ = limit_.add(out_.size(), read_, limits_);
    if (status_ && !out_.empty()) status_ = output_(out_.text());
    out_.clear();
    return status_;
  }

 private:
  static constexpr std::size_t kPieceSize = 64 << 10;

  const Output& output_;
  Limits limits_;
  std::uint64_t read_;
  read::OutputLimit limit_;
  base::Buffer out_;
  Status status_;
};

}  // namespace jfr::detail::query

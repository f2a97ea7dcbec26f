// Enforces the limit "expansion".
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>

#include "read/input.hpp"

namespace jfr::detail::read {

/// Keeps decompressed bytes in proportion to the file. Copies share their count, so that a
/// compressed file inside another is held against the size of the outer one.
class ExpansionLimit {
 public:
  explicit ExpansionLimit(std::uint64_t ratio) : ratio_(ratio) {}

  /// For the copy that decompresses the inner file.
  void leave_counting_to_outer_layer() { counts_ = false; }

  /// Reads and counts the next compressed bytes, which are valid until `input` is used again.
  base::Bytes take_block(Input& input) {
    const base::Bytes bytes = input.peek(kBlock);
    input.skip(bytes.size());
    if (counts_) *compressed_ += bytes.size();
    return bytes;
  }

  Status check(std::uint64_t produced, const std::string& name) const {
    if (produced <= kUnlimitedBytes || (produced - kUnlimitedBytes) / *compressed_ < ratio_)
      return {};
    return Error{ErrorCode::limit, name + ": it decompresses to more than " +
                                       std::to_string(ratio_) +
                                       " times its size (the limit \"expansion\")"};
  }

 private:
  static constexpr std::size_t kBlock = std::size_t{256} << 10;
  static constexpr std::uint64_t kUnlimitedBytes = std::uint64_t{64} << 20;

  std::uint64_t ratio_;
  bool counts_ = true;
  std::shared_ptr<std::uint64_t> compressed_ = std::make_shared<std::uint64_t>();
};

}  // namespace jfr::detail::read

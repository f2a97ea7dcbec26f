// Enforces the limit "output-ratio".
#pragma once

#include <cstdint>
#include <string>

#include <jfr/reader.hpp>

namespace jfr::detail::read {

/// Keeps a job's output in proportion to its input. Constants can be shared, so a small recording
/// could otherwise expand to any size.
class OutputLimit {
 public:
  /// Counts `written` more bytes of output. `read` is the number of bytes of input so far.
  Status add(std::uint64_t written, std::uint64_t read, const Limits& limits) {
    total_ += written;
    if (total_ <= kUnlimitedBytes || (total_ - kUnlimitedBytes) / (read + 1) < limits.output_ratio)
      return {};
    return Error{
        ErrorCode::limit,
        "the output would be more than " + std::to_string(limits.output_ratio) +
            " times the size of the recording (the limit \"output-ratio\"); it stops here"};
  }

 private:
  static constexpr std::uint64_t kUnlimitedBytes = std::uint64_t{256} << 20;
  std::uint64_t total_ = 0;
};

}  // namespace jfr::detail::read

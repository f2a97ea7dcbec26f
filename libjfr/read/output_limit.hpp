#pragma once

#include <cstdint>
#include <string>

#include <jfr/reader.hpp>

namespace jfr::detail::read {

/// Keeps a job's output in proportion to its input, which shared constants could otherwise
/// multiply without end.
class OutputLimit {
 public:
  /// Counts `written` more bytes of output, with `read` bytes of the recording behind them all.
  Status add(std::uint64_t written, std::uint64_t read, const Limits& limits) {
    total_ += written;
    if (total_ <= kFree || (total_ - kFree) / (read + 1) < limits.output_ratio) return {};
    return Error{
        ErrorCode::limit,
        "the output would be more than " + std::to_string(limits.output_ratio) +
            " times the size of the recording (the limit \"output-ratio\"); it stops here"};
  }

 private:
  static constexpr std::uint64_t kFree = std::uint64_t{256} << 20;
  std::uint64_t total_ = 0;
};

}  // namespace jfr::detail::read

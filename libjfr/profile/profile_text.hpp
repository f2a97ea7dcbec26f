// What the output forms of a profile share: formatted amounts, and buffered output.
#pragma once

#include <cstdint>
#include <string>

#include <jfr/profile.hpp>

#include "base/buffer.hpp"
#include "read/output_limit.hpp"

namespace jfr::detail::profile {

/// "1,234,567".
std::string with_commas(std::uint64_t number);
/// "1,234", "1.23 s" or "1.2 MB".
std::string weight_text(std::uint64_t weight, ProfileUnit unit);
/// The totals as members of a JSON object, without its braces.
void append_totals_json(base::Buffer& out, const ProfileTotals& totals);

/// Buffers text, and passes it to an Output in large pieces.
class ProfileOutput {
 public:
  ProfileOutput(const Output& output, const Recording& recording, std::uint64_t bytes_read);

  base::Buffer& out() { return out_; }
  /// Call this where a piece of output may end. It returns false once the output has failed.
  bool proceed() { return out_.size() < kPieceSize || flush(); }
  Result<ProfileTotals> finish(const ProfileTotals& totals) {
    return flush() ? Result(totals) : status_.error();
  }

 private:
  static constexpr std::size_t kPieceSize = std::size_t{256} << 10;

  bool flush();

  const Output& output_;
  const Limits& limits_;
  std::uint64_t bytes_read_;
  read::OutputLimit limit_;
  base::Buffer out_;
  Status status_;
};

}  // namespace jfr::detail::profile

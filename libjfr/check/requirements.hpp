// Parses and evaluates the requirements of `validate --require`.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>

#include <jfr/result.hpp>

namespace jfr::detail::check {

/// The counts that requirements are evaluated on.
struct Census {
  std::map<std::string, std::uint64_t> events;  ///< By type.
  std::uint64_t samples = 0;                    ///< Events that can fail or be biased.
  std::uint64_t failed = 0;
  std::uint64_t biased = 0;
  std::uint64_t lost = 0;

  void add(const Census& other);
};

/// One of ValidateOptions::require.
class Requirement {
 public:
  static Result<Requirement> parse(std::string_view text);
  /// Returns why the requirement does not hold, or empty text if it holds.
  std::string check(const Census& census) const;

 private:
  std::string text_;
  std::string subject_;
  std::string comparison_;
  double bound_ = 0;
  bool percent_ = false;
};

}  // namespace jfr::detail::check
